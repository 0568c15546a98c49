#ifndef FILCH_OBSERVE_CHECK_DEBTS_H
#define FILCH_OBSERVE_CHECK_DEBTS_H

#include <filch/detail/check.h>

#include "runtime/platform/stack.h"

/* What the code on one stack has yet to sync or wait for. All zero stands for the thread's own stack. */
typedef struct filch_debts {
  struct filch_detail_debt *newest;
  uint64_t next_number;
  uint32_t open_stretches;
  bool knows_stack;
  filch_stack stack;
  uintptr_t last_frame;
} filch_debts;

/* For code that switches stacks, in the checked build. Returns the former value; null is the thread's own. */
filch_debts *filch_check_use_debts(filch_debts *debts);

/* For the child of a fork, where the holder of a lock did not come along. */
void filch_check_forget_groups(void);
void filch_check_unlock_futures(void);

#endif
