#include <string.h>

#include "tests/support/runtimes.h"

static int source(void *item, bool *is_end, void *calls) {
  (void)item;
  *is_end = ++*(int *)calls > 1;
  return 0;
}

static int fail(void *item, void *calls) {
  (void)item;
  (void)calls;
  return 9;
}

static char items[2];
static const filch_stage good[] = {{fail, FILCH_STAGE_SERIAL}};

#define EXPECT_REFUSAL(status, cause, ...)                                             \
  do {                                                                                 \
    int calls = 0;                                                                     \
    int error = -1;                                                                    \
    cr_assert_eq(filch_parallel_pipeline(__VA_ARGS__, NULL, &calls, &error), status);  \
    cr_assert(calls == 0 && error == 0 && strstr(filch_status_string(status), cause)); \
  } while (0)

Test(bad_input, null_pointers) {
  const filch_stage no_function[] = {good[0], {NULL, FILCH_STAGE_PARALLEL}};
  EXPECT_REFUSAL(FILCH_NULL_ARGUMENT, "null", NULL, 2, 1, source, good, 1);
  EXPECT_REFUSAL(FILCH_NULL_ARGUMENT, "null", items, 2, 1, NULL, good, 1);
  EXPECT_REFUSAL(FILCH_NULL_ARGUMENT, "null", items, 2, 1, source, NULL, 1);
  EXPECT_REFUSAL(FILCH_NULL_ARGUMENT, "null", items, 2, 1, source, no_function, 2);
}

Test(bad_input, counts_of_zero) {
  EXPECT_REFUSAL(FILCH_NO_STAGES, "no stages", items, 2, 1, source, good, 0);
  EXPECT_REFUSAL(FILCH_NO_STAGES, "no stages", items, 2, 1, source, NULL, 0);
  EXPECT_REFUSAL(FILCH_BAD_CAPACITY, "capacity", items, 0, 1, source, good, 1);
  EXPECT_REFUSAL(FILCH_BAD_CAPACITY, "item size", items, 2, 0, source, good, 1);
}

Test(bad_input, an_unknown_kind) {
  const filch_stage odd[] = {good[0], {fail, (filch_stage_kind)2}};
  EXPECT_REFUSAL(FILCH_BAD_STAGE_KIND, "kind", items, 2, 1, source, odd, 2);
}

Test(bad_input, the_clean_up_and_the_error_may_be_null) {
  int calls = 0;
  cr_assert_eq(filch_parallel_pipeline(items, 1, 1, source, good, 1, NULL, &calls, NULL), FILCH_FAILED);
  cr_assert_eq(calls, 1);
}
