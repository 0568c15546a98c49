/* A pipeline that fails midway, as a program written against release 0.2 runs it. */
#include <filch/filch.h>
#include <stdlib.h>

_Static_assert(FILCH_NO_STAGES == 35 && FILCH_BAD_STAGE_KIND == 36, "statuses keep their values");

enum { CAPACITY = 8, BAD_NUMBER = 100, TOO_LARGE = 5, NO_MEMORY = 6 };

typedef struct totals {
  int made, sum;
} totals;

static int allocate_number(void *item, bool *is_end, void *context) {
  totals *const all = context;
  *is_end = all->made == 1000;
  if (*is_end) return 0;
  int *const number = malloc(sizeof *number);
  if (number == NULL) return NO_MEMORY;
  *number = all->made++;
  *(int **)item = number;
  return 0;
}

static int double_number(void *item, void *context) {
  (void)context;
  int *const number = *(int **)item;
  if (*number >= BAD_NUMBER) return TOO_LARGE;
  *number *= 2;
  return 0;
}

static void free_number(void *item, void *context) {
  (void)context;
  free(*(int **)item);
}

static int add_number(void *item, void *context) {
  ((totals *)context)->sum += **(int **)item;
  free_number(item, context);
  return 0;
}

int main(void) {
  const filch_pipeline_source source = allocate_number;
  const filch_pipeline_cleanup cleanup = free_number;
  const filch_stage_kind last_kind = FILCH_STAGE_SERIAL;
  const filch_stage stages[] = {{double_number, FILCH_STAGE_PARALLEL}, {.function = add_number, .kind = last_kind}};
  int *items[CAPACITY];
  totals all = {0, 0};
  int error = 0;
  const filch_status status =
      filch_parallel_pipeline(items, CAPACITY, sizeof(int *), source, stages, 2, cleanup, &all, &error);
  return !(status == FILCH_FAILED && error == TOO_LARGE && all.sum == BAD_NUMBER * (BAD_NUMBER - 1));
}
