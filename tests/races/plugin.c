/* A plugin that has a race only on request. */
#include <filch/filch.h>
#include <stdio.h>
#include <stdlib.h>

void run_plugin(bool should_race);

static void reuse(int index, volatile int *shared) {
  static _Thread_local volatile int total;
  int *const block = malloc(sizeof *block);
  *(shared != NULL ? shared : block) = total += index;
  free(block);
}
FILCH_LOOP(reuse, int, volatile int *);

void run_plugin(bool should_race) { filch_for(reuse, 0, 10, should_race ? &(int){0} : NULL); }

__attribute__((destructor)) static void say_goodbye(void) { puts("unloaded"); }
