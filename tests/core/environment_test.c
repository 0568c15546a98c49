/* The FILCH_ variables. Each case starts the default runtime in a child of its own. */
#include <sys/mman.h>

#include "runtime/platform/heavy_fence.h"
#include "tests/support/blocked_owner.h"
#include "tests/support/child.h"
#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(environment, .timeout = 120);

typedef struct outcome {
  size_t workers;
  size_t stack_size; /* Rounded up, and with libc's share. */
  bool is_pinned, is_fenced;
  char errors[1024];
} outcome;

typedef struct trial {
  const char *name, *value;
  outcome seen;
} trial;

static void note_stack_size(void *size) {
  pthread_attr_t attributes;
  REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstacksize(&attributes, size);
  pthread_attr_destroy(&attributes);
}

static void observe(void *context) {
  trial *const run = context;
  outcome *const seen = &run->seen;
  const int errors = memfd_create("errors", 0);
  REQUIRE(dup2(errors, STDERR_FILENO) == STDERR_FILENO);
  use_default_workers(strcmp(run->name, "FILCH_WORKERS") == 0 ? NULL : "2");
  set_variable(run->name, run->value);
  (void)filch_heavy_fence_enable();

  REQUIRE(fib_works());
  seen->workers = filch_worker_count();
  REQUIRE(count_worker_threads() == seen->workers - 1);
  char description[4096];
  (void)filch_runtime_describe(NULL, description, sizeof description);
  seen->is_pinned = strstr(description, ", pinned") != NULL;
  if (seen->workers == 2) {
    run_on_thief(note_stack_size, &seen->stack_size);
    block_over_private_tasks(NULL);
    seen->is_fenced = filch_counters_read(NULL).heavy_fences == 0;
  }
  REQUIRE(pread(errors, seen->errors, sizeof seen->errors - 1, 0) >= 0);
}

static outcome start_with(const char *name, const char *value) {
  trial *const shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  cr_assert_neq(shared, MAP_FAILED);
  *shared = (trial){.name = name, .value = value};
  cr_assert(passes_in_child(observe, shared), "%s=%s", name, value);
  const outcome seen = shared->seen;
  munmap(shared, sizeof *shared);
  return seen;
}

static outcome accept_quietly(const char *name, const char *value) {
  const outcome seen = start_with(name, value);
  cr_assert_str_empty(seen.errors, "%s", seen.errors);
  return seen;
}

static bool is_same_runtime(const outcome *a, const outcome *b) {
  return a->workers == b->workers && a->stack_size == b->stack_size && a->is_pinned == b->is_pinned &&
         a->is_fenced == b->is_fenced;
}

/* The list ends with null. */
static void expect_one_warning_and_the_default(const char *name, const char *const *values) {
  const outcome unset = accept_quietly(name, NULL);
  for (; *values != NULL; values++) {
    const outcome seen = start_with(name, *values);
    cr_assert(is_same_runtime(&seen, &unset), "%s=%s", name, *values);
    cr_assert(strncmp(seen.errors, "filch: ", strlen("filch: ")) == 0, "no warning for %s=%s", name, *values);
    cr_assert_not_null(strstr(seen.errors, name));
    cr_assert_eq(strchr(seen.errors, '\n'), seen.errors + strlen(seen.errors) - 1, "not one line: %s", seen.errors);
  }
}

Test(environment, blank_variables_count_as_unset) {
  static const char *const names[] = {"FILCH_WORKERS", "FILCH_PIN", "FILCH_FENCED", "FILCH_STACK_SIZE"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const outcome unset = accept_quietly(names[i], NULL);
    const outcome empty = accept_quietly(names[i], "");
    const outcome blank = accept_quietly(names[i], " \t\n");
    cr_assert(is_same_runtime(&unset, &empty) && is_same_runtime(&unset, &blank), "%s", names[i]);
  }
}

Test(environment, workers_in_ordinary_spellings) {
  cr_assert_eq(accept_quietly("FILCH_WORKERS", "1").workers, 1);
  cr_assert_eq(accept_quietly("FILCH_WORKERS", "010").workers, 10);
  static const char *const fives[] = {"5", "+5", " 5 ", "5\r\n"};
  for (size_t i = 0; i < sizeof fives / sizeof *fives; i++) {
    cr_assert_eq(accept_quietly("FILCH_WORKERS", fives[i]).workers, 5);
  }
}

Test(environment, unusable_workers) {
  char endless[5000] = {0};
  memset(endless, '7', sizeof endless - 1);
  expect_one_warning_and_the_default(
      "FILCH_WORKERS",
      (const char *const[]){"0", "-1", "4097", "many", "5x", "5k", "5.5", "5 6", "0x10", "5\n6", "%s%n", "4294967301",
                            "18446744073709551621", "-18446744073709551611", endless, NULL});
}

Test(environment, pinning) {
  cr_assert(accept_quietly("FILCH_PIN", "on").is_pinned);
  cr_assert(accept_quietly("FILCH_PIN", " ON\n").is_pinned);
  cr_assert_not(accept_quietly("FILCH_PIN", "off").is_pinned);
  cr_assert_not(accept_quietly("FILCH_PIN", "Off").is_pinned);
  cr_assert_eq(accept_quietly("FILCH_PIN", "auto").is_pinned, accept_quietly("FILCH_PIN", NULL).is_pinned);
  expect_one_warning_and_the_default("FILCH_PIN", (const char *const[]){"2", "o", "onn", "on\noff", NULL});
}

Test(environment, fences) {
  cr_assert(accept_quietly("FILCH_FENCED", "on").is_fenced);
  cr_assert(accept_quietly("FILCH_FENCED", "On ").is_fenced);
  cr_assert_eq(accept_quietly("FILCH_FENCED", "off").is_fenced, !filch_heavy_fence_enable());
  expect_one_warning_and_the_default("FILCH_FENCED", (const char *const[]){"auto", "maybe", NULL});
}

Test(environment, stack_sizes) {
  const size_t mebibyte = (size_t)1 << 20;
  const size_t smaller = accept_quietly("FILCH_STACK_SIZE", "1M").stack_size;
  cr_assert_geq(smaller, mebibyte);
  static const char *const sixteens[] = {"16777216", "16777216B", "16384k", "16384KiB", "16m", "16 MB", "16MiB"};
  for (size_t i = 0; i < sizeof sixteens / sizeof *sixteens; i++) {
    cr_assert_eq(accept_quietly("FILCH_STACK_SIZE", sixteens[i]).stack_size, smaller + 15 * mebibyte, "%s",
                 sixteens[i]);
  }
  cr_assert_eq(accept_quietly("FILCH_STACK_SIZE", "1G").stack_size, smaller + 1023 * mebibyte);
  expect_one_warning_and_the_default(
      "FILCH_STACK_SIZE", (const char *const[]){"0", "63K", "65G", "-1M", "M", "1.5M", "1T", "17179869185G", NULL});
}

Test(environment, explicit_runtimes_ignore_it) {
  use_default_workers("7");
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 2});
  cr_assert_eq(count_worker_threads(), 1);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}
