/* racy NAME runs a case with a race. racy.expected has the reports, with each line's tag in place of its number. */
#include <filch/fiber.h>
#include <filch/filch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not static, so that no access is optimised away. */
int shared, numbers[4096];
char text[64];
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static _Atomic int counter;

static void set(int *place) { *place = 1; } /* @set */
FILCH_VOID_TASK(set, int *);

static int get(const int *place) { return *place; } /* @get */
FILCH_TASK(int, get, const int *);

/* ---- Tasks ---- */

static void walk(int low, int high);
FILCH_VOID_TASK(walk, int, int);

static void walk(int low, int high) {
  if (high - low <= 32 && !(filch_wants_tasks() && high - low > 8)) {
    for (int i = low; i < high; i++) numbers[i] = i; /* @leaf */
    return;
  }
  filch_task(walk) left;
  filch_spawn(walk, &left, low, (low + high) / 2 + (high - low == 16 ? 1 : 0)); /* @halve */
  walk((low + high) / 2, high);
  filch_sync(walk, &left);
}

static void halves(void) { walk(0, 16); }

static void one_of_many_unsynced(void) {
  filch_task(get) readers[100];
  for (int i = 0; i < 100; i++) filch_spawn(get, &readers[i], &shared); /* @readers */
  for (int i = 0; i < 100; i++) numbers[i] = i != 57 ? filch_sync(get, &readers[i]) : 0;
  set(&shared);
  (void)filch_sync(get, &readers[57]);
}

static void spawn_under_lock(void) {
  filch_task(set) task;
  pthread_mutex_lock(&locks[0]);
  filch_spawn(set, &task, &shared); /* @locked_spawn */
  pthread_mutex_unlock(&locks[0]);
  numbers[0] = get(&shared);
  filch_sync(set, &task);
}

static void release(int *block) { free(block); } /* @free */
FILCH_VOID_TASK(release, int *);

static void free_beside_read(void) {
  int *const block = calloc(16, sizeof *block);
  filch_task(get) reader;
  filch_spawn(get, &reader, &block[9]); /* @before_free */
  release(block);
  shared = filch_sync(get, &reader);
}

static void read_beside_free(void) {
  int *const block = calloc(16, sizeof *block);
  filch_task(release) task;
  filch_spawn(release, &task, block); /* @spawn_free */
  shared = get(&block[9]);
  filch_sync(release, &task);
}

static void copy_text(void *from) { strcpy(text, from); }  /* NOLINT @strcpy */
static void clear_text(void *from) { memset(from, 0, 8); } /* @memset */
static void strings(void) { filch_join(copy_text, "12345678", clear_text, &text[8]); /* @join */ }

/* ---- Loops ---- */

static void meet(size_t index) {
  if (index == 500) set(&shared);
  if (index == 501) numbers[0] = get(&shared);
}

static void meet_range(size_t begin, size_t end, void *context) {
  (void)context;
  for (size_t i = begin; i < end; i++) meet(i);
}

static void meet_typed(int index) { meet((size_t)-index + 1); }
FILCH_LOOP(meet_typed, int);

static int meet_valued(long index) { return meet((size_t)index), 1; }
FILCH_REDUCTION(int, meet_valued, FILCH_SUM, long);

static void meet_tile(size_t row, size_t row_end, size_t column, size_t column_end, void *context) {
  (void)row_end;
  meet_range(row * 10 + column, row * 10 + column_end, context);
}

static int meet_trying(size_t index, void *context) { return meet_range(index, index + 1, context), 0; }
static void meet_folding(size_t begin, size_t end, void *sum, void *context) {
  (void)sum, meet_range(begin, end, context);
}
static void fold_nothing(size_t begin, size_t end, void *sum, void *context) {
  (void)begin, (void)end, (void)sum, (void)context;
}
static void merge_nothing(void *left, void *right, void *context) { (void)left, (void)right, (void)context; }

static char large[8192];

static void loop(void) { filch_parallel_for(7, 100000, FILCH_AUTO_GRAIN, meet_range, NULL); /* @loop */ }

static void grain(void) { filch_parallel_for(1, 1000, 100, meet_range, NULL); /* @grain */ }

static void typed(void) { filch_for_with_grain(meet_typed, -1000, 0, 64); /* @typed */ }

static void reduction(void) { numbers[1] = filch_reduce(meet_valued, 3, 1000, 0); /* @reduction */ }

static void tiles(void) { filch_parallel_for_2d(100, 10, 0, 0, meet_tile, NULL); /* @tiles */ }

static void search(void) { (void)filch_parallel_try(0, 1000, 0, meet_trying, NULL, NULL, NULL); /* @try */ }

static void reduce(void) {
  (void)filch_parallel_reduce(0, 9999, 0, large, 8, meet_folding, merge_nothing, NULL); /* @reduce */
}

static void accumulate(void) {
  (void)filch_parallel_accumulate(0, 9999, 0, large, 8192, meet_folding, merge_nothing, NULL); /* @accumulate */
}

static void scan(void) {
  (void)filch_parallel_scan(0, 9999, 0, large, 8, fold_nothing, merge_nothing, meet_folding, NULL); /* @scan */
}

static int compare_and_count(const void *left, const void *right, void *context) {
  set(context);
  return *(const int *)left - *(const int *)right;
}

static void sort(void) { (void)filch_parallel_sort(numbers, 100, sizeof(int), compare_and_count, &shared); /* @sort */ }

/* ---- Real races beside things that are none ---- */

static void use_scratch(int index, int *scratch) {
  scratch[filch_slot()] += (int)filch_worker_index();
  meet((size_t)index);
}
FILCH_LOOP(use_scratch, int, int *);

static void scratch(void) {
  int *const tallies = calloc(filch_slot_count(), sizeof *tallies);
  filch_for(use_scratch, 0, 1000, tallies); /* @scratch */
  free(tallies);
}

static void tally(int index, int *scratch) { scratch[filch_worker_index()] += index; }
FILCH_LOOP(tally, int, int *);

/* Each inner loop uses every worker, and has more strands than one block of a set. */
static void meet_around_scratch(int index, int *scratch) {
  tally(index, scratch);
  if (index == 0) set(&shared);
  filch_for(tally, 0, 5000, scratch);
  if (index == 1) numbers[1] = get(&shared);
}
FILCH_LOOP(meet_around_scratch, int, int *);

static void nested_scratch(void) {
  int *const tallies = calloc(filch_worker_count(), sizeof *tallies);
  filch_for(meet_around_scratch, 0, 3, tallies); /* @nested_scratch */
  free(tallies);
}

static void scratch_and_lock(void) {
  numbers[filch_slot() + 1]++;
  spawn_under_lock();
}

static void draw(void *seed) { (void)rand_r(seed); } /* @rand_r */
static void generator(void) { filch_join(draw, &shared, draw, &shared); /* @draws */ }

static void format_text(void *to) { snprintf(to, 99, "%.1f %Lg %d %s", 0.5, 1.5L, 2, text); } /* @format */
static void formatting(void) { filch_join(copy_text, "text", format_text, large); /* @formats */ }

static void use_own_lock(int index) {
  static _Thread_local long calls;
  calls++;
  atomic_fetch_add_explicit(&counter, 1, memory_order_relaxed);
  pthread_mutex_lock(&locks[index % 2]);
  meet((size_t)index);
  pthread_mutex_unlock(&locks[index % 2]);
}
FILCH_LOOP(use_own_lock, int);

static void wrong_lock(void) { filch_for(use_own_lock, 0, 1000); /* @wrong_lock */ }

static void write_as_reader(int index, pthread_rwlock_t *lock) {
  pthread_rwlock_rdlock(lock);
  meet((size_t)index);
  pthread_rwlock_unlock(lock);
}
FILCH_LOOP(write_as_reader, int, pthread_rwlock_t *);

static void read_lock(void) {
  static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  filch_for(write_as_reader, 0, 1000, &lock); /* @read_lock */
}

/* ---- Groups and pipelines ---- */

static int set_task(void *place) { return set(*(int **)place), 0; }

static void add_task(filch_group *group) {
  filch_group_spawn(group, set_task, &(int *){&shared}, sizeof(int *)); /* @add */
}
FILCH_VOID_TASK(add_task, filch_group *);

static void outliving_task(void) {
  filch_group group;
  filch_group_init(&group);
  filch_task(add_task) adder;
  filch_spawn(add_task, &adder, &group);
  filch_sync(add_task, &adder);
  numbers[0] = get(&shared);
  (void)filch_group_wait(&group, NULL);
}

static void undeclared_write(void) {
  filch_group group;
  filch_group_init(&group);
  const filch_access reads = {&shared, FILCH_READS};
  int *const place = &shared;
  filch_group_spawn_after(&group, set_task, &place, sizeof place, &reads, 1); /* @first_dependent */
  filch_group_spawn_after(&group, set_task, &place, sizeof place, &reads, 1); /* @second_dependent */
  (void)filch_group_wait(&group, NULL);
}

static int count_items(void *item, bool *is_end, void *count) {
  *(size_t *)item = (*(size_t *)count)++;
  *is_end = *(size_t *)item == 1000;
  return 0;
}

static int meet_item(void *item, void *context) { return meet_trying(*(size_t *)item, context); }

static void pipeline(void) {
  size_t items[4];
  size_t count = 0;
  const filch_stage stage = {meet_item, FILCH_STAGE_PARALLEL};
  (void)filch_parallel_pipeline(items, 4, sizeof *items, count_items, &stage, 1, NULL, &count, NULL); /* @pipeline */
}

/* ---- Other threads, and other ways to end ---- */

static void *loop_on_thread(void *unused) { return loop(), unused; }

static void thread(void) {
  pthread_t other;
  if (pthread_create(&other, NULL, loop_on_thread, NULL) == 0) pthread_join(other, NULL);
}

static void loop_in_runtime(void *unused) { (void)unused, scratch(); }

static void runtime(void) {
  filch_runtime *own = NULL;
  (void)filch_runtime_create(&(filch_runtime_config){.workers = 2}, &own);
  (void)filch_runtime_run(own, loop_in_runtime, NULL);
  (void)filch_runtime_destroy(own);
}

static int loop_in_job(void *unused) { return (void)unused, loop(), 0; }

static void fiber(void) {
  filch_pool *pool = NULL;
  (void)filch_pool_create(&(filch_pool_config){.workers = 2}, &pool);
  (void)filch_fiber_start(pool, loop_in_job, NULL, NULL);
  (void)filch_pool_destroy(pool);
}

static void twice_then_exit(void) {
  loop();
  grain();
  _exit(0);
}

#define CASE(name) \
  { #name, name }

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {CASE(halves),
               CASE(one_of_many_unsynced),
               CASE(spawn_under_lock),
               CASE(free_beside_read),
               CASE(read_beside_free),
               CASE(strings),
               CASE(loop),
               CASE(grain),
               CASE(typed),
               CASE(reduction),
               CASE(tiles),
               CASE(search),
               CASE(reduce),
               CASE(accumulate),
               CASE(scan),
               CASE(sort),
               CASE(scratch),
               CASE(nested_scratch),
               CASE(scratch_and_lock),
               CASE(generator),
               CASE(formatting),
               CASE(wrong_lock),
               CASE(read_lock),
               CASE(outliving_task),
               CASE(undeclared_write),
               CASE(pipeline),
               CASE(thread),
               CASE(runtime),
               CASE(fiber),
               CASE(twice_then_exit)};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (argc < 2) puts(cases[i].name);
    if (argc == 2 && strcmp(argv[1], cases[i].name) == 0) cases[i].run();
  }
  return 0;
}
