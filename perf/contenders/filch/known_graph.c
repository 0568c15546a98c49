/* Profiles tasks, a loop and a group whose strands all take a known time. The size is that time in us. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { DEPTH = 6, CHUNKS = 40, GROUP_TASKS = 20 };

typedef struct figure {
  const char *key;
  uint64_t strands;
} figure;

static uint64_t strand_ns;

static void subtree(int depth);
FILCH_VOID_TASK(subtree, int);

static void subtree(int depth) {
  compute_for(strand_ns);
  if (depth == 0) return;
  filch_task(subtree) left;
  filch_spawn(subtree, &left, depth - 1);
  subtree(depth - 1);
  filch_sync(subtree, &left);
}

static void chunk(size_t begin, size_t end, void *unused) {
  (void)unused;
  compute_for((end - begin) * strand_ns);
}

static int group_task(void *unused) {
  chunk(0, 1, unused);
  return 0;
}

static void run_graph(void) {
  subtree(DEPTH);
  filch_parallel_for(0, CHUNKS, 1, chunk, NULL);
  filch_group group;
  filch_group_init(&group);
  for (size_t i = 0; i < GROUP_TASKS; i++) filch_group_spawn(&group, group_task, NULL, 0);
  check_equal("a status", filch_group_wait(&group, NULL), FILCH_OK);
}

static double error_percent(const kernel_job *job) {
  const figure *const known = job->variant;
  strand_ns = job->size * NS_PER_US;
  const int file = memfd_create("profile", MFD_CLOEXEC);
  char text[BUFSIZ] = "";
  char path[sizeof "/proc/self/fd/-2147483648"];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  check_equal("a status", filch_profile_start(path), FILCH_OK);
  run_graph();
  check_equal("a status", filch_profile_stop(), FILCH_OK);
  const char *const found = read(file, text, sizeof text - 1) > 0 ? strstr(text, known->key) : NULL;
  if (found == NULL) errx(EXIT_FAILURE, "the profile lacks %s", known->key);
  close(file);
  return 100 * fabs(strtod(found + strlen(known->key), NULL) / (double)(known->strands * strand_ns) - 1);
}

REGISTER_KERNELS {
  static const figure work = {"\"work_ns\":", (2 << DEPTH) - 1 + CHUNKS + GROUP_TASKS};
  static const figure span = {"\"span_ns\":", DEPTH + 1 + 1 + 1};
  register_kernel("profile-work", NULL, error_percent, &work);
  register_kernel("profile-span", NULL, error_percent, &span);
}
