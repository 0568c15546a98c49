/* Checks an access against the earlier ones, and records it. */
#ifndef FILCH_RACES_ACCESS_H
#define FILCH_RACES_ACCESS_H

#include "races/checker.h"

typedef struct memory_access {
  uintptr_t address;
  size_t size;
  uintptr_t caller;
  bool is_write;
  access_kind kind;
} memory_access;

void filch_race_check(checker *self, const memory_access *access);

/* Learns where a thread's own variables lie. They are the same for all strands here, but not in a real run. */
void filch_race_find_thread_locals(void);

/* Whether the access is to a thread-local variable of a module that was loaded later. It is slow. */
bool filch_race_notice_late_thread_local(checker *self, const memory_access *access);

static inline void check_range(const volatile void *address, size_t size, uintptr_t caller, bool is_write,
                               access_kind kind) {
  checker *const self = watching_checker();
  if (self != NULL) filch_race_check(self, &(memory_access){(uintptr_t)address, size, caller, is_write, kind});
}

#define CHECK_READ(address, size) check_range(address, size, CALLER, false, ACCESS_PLAIN)
#define CHECK_WRITE(address, size) check_range(address, size, CALLER, true, ACCESS_PLAIN)

#endif
