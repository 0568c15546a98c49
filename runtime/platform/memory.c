#include "runtime/platform/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/platform/errno_guard.h"
#include "runtime/platform/program.h"
#include "runtime/platform/stack.h"

enum { STRICT_OVERCOMMIT = 2, CAPABILITY_TO_LOCK = 14 };

/* The library's own allocations for a worker, and the first pages of its arena. */
enum { HEAP_OF_THREAD = 256 * 1024 };

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t left_of(uint64_t limit, uint64_t used) {
  return limit == FILCH_UNLIMITED ? limit : limit - smaller(used, limit);
}

/* The number on the line that starts with the key, or else 0. */
static uint64_t read_number(const char *root, const char *file_name, const char *key, int base) {
  char line[512];
  const int length = snprintf(line, sizeof line, "%s/proc/%s", root, file_name);
  FILE *const file = length > 0 && (size_t)length < sizeof line ? fopen(line, "re") : NULL;
  if (file == NULL) return 0;
  bool is_found = false;
  while (!is_found && fgets(line, sizeof line, file) != NULL) is_found = strncmp(line, key, strlen(key)) == 0;
  (void)fclose(file);
  return is_found ? strtoull(line + strlen(key), NULL, base) : 0;
}

static uint64_t read_kibibytes(const char *root, const char *file_name, const char *key) {
  return read_number(root, file_name, key, 10) << 10;
}

/* glibc and musl give a resource different types. */
static uint64_t limit_of(uint8_t resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ? FILCH_UNLIMITED : limit.rlim_cur;
}

static uint64_t left_in_process(const char *root, uint64_t limit, const char *key) {
  return limit == FILCH_UNLIMITED ? limit : left_of(limit, read_kibibytes(root, "self/status", key));
}

/* A 32-bit process can count on 3 GiB. A size beyond 4 GiB is that of an emulator, and says nothing of the program. */
static uint64_t left_to_address(const char *root) {
  if (sizeof(void *) > 4) return FILCH_UNLIMITED;
  const uint64_t size = read_kibibytes(root, "self/status", "VmSize:");
  return left_of(UINT64_C(3) << 30, size <= UINT32_MAX ? size : 0);
}

static uint64_t left_to_lock(const char *root) {
  if (!filch_are_new_mappings_locked()) return FILCH_UNLIMITED;
  if ((read_number(root, "self/status", "CapEff:", 16) >> CAPABILITY_TO_LOCK & 1) != 0) return FILCH_UNLIMITED;
  return left_in_process(root, limit_of(RLIMIT_MEMLOCK), "VmLck:");
}

/* The kernel holds back two reserves, at most. */
static uint64_t left_to_commit(const char *root) {
  if (read_number(root, "sys/vm/overcommit_memory", "", 10) != STRICT_OVERCOMMIT) return FILCH_UNLIMITED;
  const uint64_t limit = read_kibibytes(root, "meminfo", "CommitLimit:");
  const uint64_t reserved = read_kibibytes(root, "sys/vm/admin_reserve_kbytes", "") +
                            smaller(read_kibibytes(root, "sys/vm/user_reserve_kbytes", ""),
                                    read_kibibytes(root, "self/status", "VmSize:") / 32);
  return limit == 0 ? FILCH_UNLIMITED : left_of(limit, read_kibibytes(root, "meminfo", "Committed_AS:") + reserved);
}

filch_memory filch_memory_read_room(const char *root) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  const filch_memory room = {
      .mapped = smaller(left_in_process(root, limit_of(RLIMIT_AS), "VmSize:"),
                        smaller(left_to_address(root), left_to_lock(root))),
      .writable = smaller(left_in_process(root, limit_of(RLIMIT_DATA), "VmData:"), left_to_commit(root))};
  filch_errno_guard_end(guard);
  return room;
}

/* glibc reserves an arena for each thread that allocates, up to a limit that counts the main thread's. */
static uint64_t size_of_arenas(uint32_t threads) {
#ifdef __GLIBC__
  const bool is_wide = sizeof(void *) == 8;
  const filch_errno_guard guard = filch_errno_guard_begin();
  const char *const setting = filch_program_variable("MALLOC_ARENA_MAX");
  uint64_t most = setting != NULL ? strtoull(setting, NULL, 0) : 0;
  if (most == 0) most = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * (is_wide ? 8 : 2) + 1;
  filch_errno_guard_end(guard);
  return smaller(threads, most - 1) << (is_wide ? 26 : 20);
#else
  (void)threads;
  return 0;
#endif
}

filch_memory filch_memory_of_threads(uint32_t count, size_t stack_size) {
  const uint64_t own = count * (filch_stack_mapped_size(stack_size) + HEAP_OF_THREAD);
  return (filch_memory){.mapped = own + size_of_arenas(count), .writable = own};
}
