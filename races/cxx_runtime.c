/* C++'s static variables, and delete. Only a program that has a C++ runtime links this file. */
#include "races/order.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the ABI's names. */

WRAP(int, __cxa_guard_acquire, void *guard) {
  const int must_initialise = REAL(__cxa_guard_acquire)(guard);
  filch_race_acquire(guard);
  return must_initialise;
}

WRAP(void, __cxa_guard_release, void *guard) {
  filch_race_release(guard);
  REAL(__cxa_guard_release)(guard);
}

WRAP(void, __cxa_guard_abort, void *guard) {
  filch_race_release(guard);
  REAL(__cxa_guard_abort)(guard);
}

/* A report should name the program's line, and not the runtime's call of free. */
#define DELETE(call)                    \
  timeline *const own = own_timeline(); \
  own->deleter = CALLER;                \
  call;                                 \
  own->deleter = 0

WRAP(void, _ZdlPv, void *block) { DELETE(REAL(_ZdlPv)(block)); }
WRAP(void, _ZdaPv, void *block) { DELETE(REAL(_ZdaPv)(block)); }
WRAP(void, _ZdlPvm, void *block, size_t size) { DELETE(REAL(_ZdlPvm)(block, size)); }
WRAP(void, _ZdaPvm, void *block, size_t size) { DELETE(REAL(_ZdaPvm)(block, size)); }

/* NOLINTEND(bugprone-reserved-identifier) */
