/* Two deques, on one thread, against plain arrays of their tasks' numbers. */
#include "runtime/groups/group_deque.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { FULL = 256, MOST_TASKS = 20000, LONGEST_ARGS = 400 };

typedef struct modelled_deque {
  filch_group_deque deque;
  _Alignas(16) char first_bytes[200];
  uint32_t numbers[MOST_TASKS];
  size_t count;
} modelled_deque;

static modelled_deque deques[2];
static size_t sizes[MOST_TASKS];
static uint32_t next_number;

static int never_run(void *args) { return args != NULL; }

static void fill(unsigned char *args, uint32_t number) {
  for (size_t i = 0; i < sizes[number]; i++) args[i] = (unsigned char)((size_t)number * 31 + i);
}

static void start(void) {
  next_number = 0;
  for (size_t i = 0; i < 2; i++) {
    filch_group_deque_init(&deques[i].deque, FULL, deques[i].first_bytes, sizeof deques[i].first_bytes);
  }
}

static void push(modelled_deque *self, size_t size) {
  const uint32_t number = next_number++;
  unsigned char args[LONGEST_ARGS];
  sizes[number] = size;
  fill(args, number);
  if (!filch_group_deque_push(&self->deque, never_run, NULL, &sizes[number], args, size)) cr_assert_fail();
  self->numbers[self->count++] = number;
}

static void pop(modelled_deque *self) {
  filch_taken_task taken;
  if (filch_group_deque_pop(&self->deque, &taken) != (self->count > 0)) cr_assert_fail("%zu tasks", self->count);
  if (self->count == 0) return;
  const uint32_t number = self->numbers[--self->count];
  unsigned char args[LONGEST_ARGS];
  fill(args, number);
  const bool has_args = sizes[number] > 0 ? memcmp(taken.args, args, sizes[number]) == 0 : taken.args == NULL;
  if (taken.call.context != &sizes[number] || !has_args) cr_assert_fail("task %u", number);
  if (taken.large_args != NULL) filch_large_args_release(taken.large_args);
}

/* However many tasks a steal takes, they must be the oldest, and keep their order. */
static size_t steal(modelled_deque *thief, modelled_deque *victim) {
  const size_t count = filch_group_deque_steal(&thief->deque, &victim->deque).count;
  if (count > victim->count || (count == 0 && victim->count > 0)) cr_assert_fail("%zu of %zu", count, victim->count);
  memcpy(thief->numbers + thief->count, victim->numbers, count * sizeof *victim->numbers);
  thief->count += count;
  victim->count -= count;
  memmove(victim->numbers, victim->numbers + count, victim->count * sizeof *victim->numbers);
  return count;
}

static void finish(void) {
  for (size_t i = 0; i < 2; i++) {
    cr_assert_eq(filch_group_deque_count(&deques[i].deque), deques[i].count);
    while (deques[i].count > 0) pop(&deques[i]);
    cr_assert_not(filch_group_deque_is_full(&deques[i].deque));
  }
  for (size_t i = 0; i < 2; i++) filch_group_deque_destroy(&deques[i].deque);
}

Test(group_deque, keeps_every_task_and_its_arguments_through_random_runs_of_operations) {
  static const size_t longest[] = {0, 8, 40, FILCH_SMALL_ARGS, LONGEST_ARGS};
  for (unsigned round = 0; round < 20; round++) {
    unsigned seed = round;
    start();
    while (next_number < MOST_TASKS - 512) {
      const size_t side = (size_t)rand_r(&seed) % 2;
      const int operation = rand_r(&seed) % 4;
      for (int left = rand_r(&seed) % (2 << rand_r(&seed) % 9); left > 0 && operation < 3; left--) {
        if (operation == 0) {
          push(&deques[side], (size_t)rand_r(&seed) % (longest[round % 5] + 1));
        } else {
          pop(&deques[side]);
        }
      }
      if (operation == 3) (void)steal(&deques[side], &deques[1 - side]);
    }
    finish();
  }
}

Test(group_deque, a_thief_takes_all_from_a_loop_of_spawns_and_half_from_anyone_else) {
  start();
  for (size_t i = 0; i < FULL; i++) push(&deques[0], 8);
  cr_assert(filch_group_deque_is_full(&deques[0].deque));
  cr_assert_eq(steal(&deques[1], &deques[0]), FULL);
  cr_assert_not(filch_group_deque_is_full(&deques[0].deque));
  pop(&deques[1]);
  cr_assert_eq(steal(&deques[0], &deques[1]), FULL / 2);
  finish();
}

Test(group_deque, large_arguments_are_only_ever_taken_by_halves) {
  start();
  for (size_t i = 0; i < FULL; i++) push(&deques[0], LONGEST_ARGS);
  cr_assert_eq(steal(&deques[1], &deques[0]), FULL / 2);
  finish();
}
