#ifndef FILCH_OBSERVE_CHECK_UNSYNCED_H
#define FILCH_OBSERVE_CHECK_UNSYNCED_H

#include <filch/detail/check.h>

#include "runtime/platform/stack.h"

/* What the code on one stack has yet to sync or wait for. Zeroed, it is an empty list for the thread's own stack. */
typedef struct filch_unsynced_list {
  struct filch_detail_unsynced *newest;
  uint64_t next_number;
  uint32_t open_calls;
  bool knows_stack;
  filch_stack stack;
  uintptr_t last_frame;
} filch_unsynced_list;

/* For the child of a fork. They reset locks that a thread of the parent may have held. */
void filch_check_forget_groups(void);
void filch_check_unlock_futures(void);

#endif
