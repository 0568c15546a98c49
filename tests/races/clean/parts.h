/* The parts of the correct program. Those that take an index are the bodies of loops. */
#ifndef FILCH_TESTS_RACES_CLEAN_PARTS_H
#define FILCH_TESTS_RACES_CLEAN_PARTS_H

#include <filch/filch.h>

#include "tests/support/check.h"

enum { COUNT = 3000 };

void for_each(size_t count, void (*body)(size_t));

void reuse_memory(size_t index);
void touch_neighbours(size_t index);
void use_thread_locals(size_t index);
void run_long_loop(void);

void make_locks(void);
void use_locks(size_t index);
void let_last_one_sum(size_t index);
int count_locked(void *unused);
void spawn_under_lock(void);

void use_scratch(void *unused);
void handle_signals(void);
void use_algorithms(size_t index);
void use_chain(void);
void share_group_with_thread(void);
void use_pool(void);

#endif
