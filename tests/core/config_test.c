/* What filch_runtime_create() accepts and refuses. */
#include <limits.h>

#include "tests/support/cpus.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(config, .timeout = 60);

static void expect_refusal(filch_runtime_config config, filch_status expected, const char *cause) {
  filch_runtime *runtime = (filch_runtime *)&config;
  const filch_status status = filch_runtime_create(&config, &runtime);
  cr_assert_eq(status, expected, "got: %s", filch_status_string(status));
  cr_assert_null(runtime);
  cr_assert_not_null(strstr(filch_status_string(status), cause));
  cr_assert_eq(count_worker_threads(), 0);
}

Test(config, refuses_too_many_workers) {
  expect_refusal((filch_runtime_config){.workers = FILCH_MAX_WORKERS + 1}, FILCH_BAD_WORKER_COUNT, "worker count");
  expect_refusal((filch_runtime_config){.workers = SIZE_MAX}, FILCH_BAD_WORKER_COUNT, "worker count");
  expect_refusal((filch_runtime_config){.workers = SIZE_MAX / 2 + 3}, FILCH_BAD_WORKER_COUNT, "worker count");
}

Test(config, refuses_bad_cpu_lists) {
  const int own = nth_own_cpu(0);
  const int lists[][2] = {{own, own}, {own, -1}, {INT_MIN, own}, {own, INT_MAX}, {own, 1 << 20}};
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
    expect_refusal((filch_runtime_config){.cpus = lists[i], .cpu_count = 2}, FILCH_BAD_CPU, "CPU list");
  }
  expect_refusal((filch_runtime_config){.cpus = &own}, FILCH_BAD_CPU, "CPU list");
  expect_refusal((filch_runtime_config){.cpu_count = 1}, FILCH_BAD_CPU, "CPU list");
}

Test(config, refuses_unknown_pinning) {
  expect_refusal((filch_runtime_config){.pinning = (filch_pinning)3}, FILCH_BAD_PINNING, "pinning");
  expect_refusal((filch_runtime_config){.pinning = (filch_pinning)-1}, FILCH_BAD_PINNING, "pinning");
}

Test(config, refuses_absurd_stacks) {
  expect_refusal((filch_runtime_config){.stack_size = 1}, FILCH_BAD_STACK_SIZE, "stack");
  expect_refusal((filch_runtime_config){.stack_size = FILCH_MIN_STACK_SIZE - 1}, FILCH_BAD_STACK_SIZE, "stack");
  if (SIZE_MAX <= FILCH_MAX_STACK_SIZE) return;
  expect_refusal((filch_runtime_config){.stack_size = (size_t)FILCH_MAX_STACK_SIZE + 1}, FILCH_BAD_STACK_SIZE, "stack");
  expect_refusal((filch_runtime_config){.stack_size = SIZE_MAX}, FILCH_BAD_STACK_SIZE, "stack");
}

Test(config, null_pointers_mean_the_default_or_get_a_status) {
  cr_assert_eq(filch_runtime_create(NULL, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_runtime_run(NULL, meet_every_worker, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_runtime_destroy(NULL), FILCH_OK);
  filch_runtime *runtime = NULL;
  cr_assert_eq(filch_runtime_create(NULL, &runtime), FILCH_OK);
  cr_assert_lt(count_worker_threads(), count_cpus_of(0));
  cr_assert_eq(filch_runtime_run(runtime, NULL, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_runtime_run(runtime, meet_every_worker, NULL), FILCH_OK);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

static void expect_three_workers(const filch_runtime_config *config, size_t size) {
  filch_runtime *runtime = NULL;
  cr_assert_eq(filch_runtime_create_sized(config, size, &runtime), FILCH_OK);
  cr_assert_eq(count_worker_threads(), 2);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

Test(config, an_older_struct_is_not_read_past_its_end) {
  filch_runtime_config config;
  memset(&config, 0xFF, sizeof config);
  config.workers = 3;
  expect_three_workers(&config, offsetof(filch_runtime_config, cpus));
}

Test(config, a_newer_struct_may_not_set_what_the_library_lacks) {
  struct {
    filch_runtime_config known;
    uint8_t newer[16];
  } config = {.known = {.workers = 3}};
  for (size_t i = 0; i < sizeof config.newer; i++) {
    config.newer[i] = 1;
    filch_runtime *runtime = NULL;
    cr_assert_eq(filch_runtime_create_sized(&config.known, sizeof config, &runtime), FILCH_UNKNOWN_OPTION);
    config.newer[i] = 0;
  }
  expect_three_workers(&config.known, sizeof config);
}

Test(config, statuses_have_distinct_sentences) {
  const char *const unknown = filch_status_string((filch_status)1000);
  cr_assert_not_null(unknown);
  for (filch_status status = FILCH_OK; status <= FILCH_CANCELLED; status++) {
    cr_assert_str_neq(filch_status_string(status), unknown);
    for (filch_status other = FILCH_OK; other < status; other++) {
      cr_assert_str_neq(filch_status_string(status), filch_status_string(other));
    }
  }
}

Test(config, the_description_truncates_like_snprintf) {
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 3, .pinning = FILCH_PIN_OFF});
  char whole[4096];
  char part[8];
  const size_t length = filch_runtime_describe(runtime, whole, sizeof whole);
  cr_assert_eq(length, strlen(whole));
  cr_assert_not_null(strstr(whole, "3 workers, not pinned"));
  cr_assert_eq(filch_runtime_describe(runtime, NULL, 0), length);
  cr_assert_eq(filch_runtime_describe(runtime, part, sizeof part), length);
  cr_assert(strlen(part) == sizeof part - 1 && strncmp(part, whole, sizeof part - 1) == 0);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}
