/* What the kernel says about the process's threads, and waiting for states that no latch can signal. */
#ifndef FILCH_TESTS_SUPPORT_THREADS_H
#define FILCH_TESTS_SUPPORT_THREADS_H

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline void nap_us(long microseconds) { nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL); }

/* A condition that never comes to hold ends in the test's timeout. */
#define AWAIT(condition) \
  while (!(condition)) nap_us(100)

/* Gives the text after the key in the thread's status file, or "" if the thread has gone. */
static inline void read_thread_status(pid_t thread, const char *key, char value[static 64]) {
  char line[256];
  snprintf(line, sizeof line, "/proc/self/task/%d/status", thread);
  value[0] = '\0';
  FILE *const file = fopen(line, "re");
  if (file == NULL) return;
  while (value[0] == '\0' && fgets(line, sizeof line, file) != NULL) {
    if (strncmp(line, key, strlen(key)) == 0) sscanf(line + strlen(key), ": %63[^\n]", value);
  }
  fclose(file);
}

static inline uint64_t thread_status_number(pid_t thread, const char *key) {
  char value[64];
  read_thread_status(thread, key, value);
  return strtoull(value, NULL, 10);
}

/* Counts the threads that filch has named, and gives the ids of the first `most`. */
static inline size_t list_worker_threads(pid_t *threads, size_t most) {
  DIR *const directory = opendir("/proc/self/task");
  if (directory == NULL) abort();
  size_t count = 0;
  for (const struct dirent *entry = readdir(directory); entry != NULL; entry = readdir(directory)) {
    const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
    char name[64];
    read_thread_status(thread, "Name", name);
    if (strncmp(name, "filch-", strlen("filch-")) != 0) continue;
    if (count < most) threads[count] = thread;
    count++;
  }
  closedir(directory);
  return count;
}

/* The kernel lists a thread for a moment after it has been joined, so AWAIT a count that has just fallen. */
static inline size_t count_worker_threads(void) { return list_worker_threads(NULL, 0); }

/* How often the threads have blocked in all, or UINT64_MAX if one is not blocked now. */
static inline uint64_t count_blockings(const pid_t *threads, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++) {
    char state[64];
    read_thread_status(threads[i], "State", state);
    if (state[0] != 'S') return UINT64_MAX;
    total += thread_status_number(threads[i], "voluntary_ctxt_switches");
  }
  return total;
}

/* Whether none of the threads runs at all for a while. Load can delay that, but spinning or polling prevents it. */
static inline bool threads_rest(const pid_t *threads, size_t count) {
  const uint64_t before = count_blockings(threads, count);
  if (before == UINT64_MAX) return false;
  nap_us(15000);
  return count_blockings(threads, count) == before;
}

static inline bool workers_rest(void) {
  enum { MOST = 256 };
  pid_t threads[MOST];
  const size_t count = list_worker_threads(threads, MOST);
  return threads_rest(threads, count < MOST ? count : MOST);
}

#endif
