/* The start and end of a process that uses filch. It takes a scenario's name, and passes by exiting with 0. */
#include "tests/host/ways.h"

static const char *scenario = "";

static bool is_scenario(const char *name) { return strcmp(scenario, name) == 0; }

static void exit_now(void *unused) {
  (void)unused;
  exit(0); /* NOLINT(concurrency-mt-unsafe): it is the subject. */
}

static void exit_from_body(size_t begin, size_t end, void *unused) {
  if (begin <= 500 && 500 < end) exit_now(unused);
}

static latch is_blocked = LATCH_CLOSED;

static void block_for_ever(void *unused) {
  (void)unused;
  occupy_thief(&is_blocked, &(latch)LATCH_CLOSED);
}

static void *leave_a_thief_blocked(void *way) {
  run_stolen((size_t)way, block_for_ever, NULL);
  return NULL;
}

static void *work_for_ever(void *has_begun) {
  for (;;) {
    require_results(NULL);
    latch_open(has_begun);
  }
  return NULL;
}

static void exit_beside_workers(void) {
  static latch has_begun = LATCH_CLOSED;
  for (size_t i = 0; i < 3; i++) pthread_detach(start_thread(work_for_ever, &has_begun));
  latch_wait(&has_begun);
  meet_every_worker(NULL);
}

static void exit_beside_blocked(size_t way) {
  pthread_detach(start_thread(leave_a_thief_blocked, (void *)way));
  latch_wait(&is_blocked);
}

static void exit_on_thief(void *unused) { run_on_thief(exit_now, unused); }

static void exit_in_explicit_runtime(void) {
  static filch_runtime *runtime;
  REQUIRE(filch_runtime_create(&(filch_runtime_config){.workers = 3}, &runtime) == FILCH_OK);
  (void)filch_runtime_run(runtime, exit_on_thief, NULL);
}

static void work_in_handler(void) { require_parallel_results(NULL); }

/* musl gives constructors no arguments. */
static const char *read_first_argument(void) {
  static char words[8192];
  FILE *const file = fopen("/proc/self/cmdline", "re");
  REQUIRE(file != NULL && fread(words, 1, sizeof words - 2, file) > 0 && fclose(file) == 0);
  return words + strlen(words) + 1;
}

__attribute__((constructor)) static void before_main(void) {
  scenario = read_first_argument();
  use_default_workers("3");
  if (is_scenario("constructor")) require_parallel_results(NULL);
}

/* In a static link, this may come after the library's own destructor. */
__attribute__((destructor(101))) static void after_main(void) { require_results(NULL); }

/* Each of these ends the process, or else fails. */
static void exit_from_inside(void) {
  if (is_scenario("exit_in_stolen_task")) run_on_thief(exit_now, NULL);
  if (is_scenario("exit_in_stolen_chunk")) run_in_stolen_chunk(exit_now, NULL);
  if (is_scenario("exit_in_own_task")) filch_join(exit_now, NULL, require_results, NULL);
  if (is_scenario("exit_in_loop")) filch_parallel_for(0, 1000, FILCH_AUTO_GRAIN, exit_from_body, NULL);
  if (is_scenario("exit_in_explicit_runtime")) exit_in_explicit_runtime();
}

static void *work_after_main(void *main_thread) {
  require_parallel_results(NULL);
  REQUIRE(pthread_join((pthread_t)main_thread, NULL) == 0);
  require_parallel_results(NULL);
  return NULL;
}

/* The process must end with its last thread. */
static void leave_main_thread(void) {
  if (is_scenario("main_exits_last")) require_parallel_results(NULL);
  if (is_scenario("main_exits_first")) pthread_detach(start_thread(work_after_main, (void *)pthread_self()));
  if (is_scenario("main_exits_last") || is_scenario("main_exits_first")) pthread_exit(NULL);
}

int main(void) {
  leave_main_thread();
  if (is_scenario("first_use_in_destructor")) return 0;
  REQUIRE(atexit(work_in_handler) == 0);
  if (is_scenario("first_use_in_handler")) return 0;
  require_parallel_results(NULL);
  REQUIRE(atexit(work_in_handler) == 0);
  if (is_scenario("task_blocked") || is_scenario("chunk_blocked")) {
    exit_beside_blocked(is_scenario("chunk_blocked"));
  } else if (is_scenario("others_spawning")) {
    exit_beside_workers();
  } else if (!is_scenario("constructor")) {
    exit_from_inside();
    return 1;
  }
  return 0;
}
