#include "tests/fiber/trap.h"

#include <stdatomic.h>
#include <string.h>

#include "deque/race_point.h"

_Atomic(const char *) trap;
latch is_trapped, is_released;
void (*_Atomic on_race_point)(const char *name);

void reset_trap(void) {
  trap = NULL;
  on_race_point = NULL;
  is_trapped = (latch)LATCH_CLOSED;
  is_released = (latch)LATCH_CLOSED;
}

void filch_race_point(const char *name) {
  void (*const hook)(const char *name) = on_race_point;
  if (hook != NULL) hook(name);
  const char *set = trap;
  if (set == NULL || strcmp(name, set) != 0 || !atomic_compare_exchange_strong(&trap, &set, NULL)) return;
  latch_open(&is_trapped);
  latch_wait(&is_released);
}
