/* Correct programs, which must run as they do without the finder, and have no reports. It exits with 7. */
#include <alloca.h>
#include <errno.h>
#include <fenv.h>
#include <filch/fiber.h>
#include <filch/filch.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <threads.h>

#include "tests/support/check.h"

enum { COUNT = 3000 };

__attribute__((noinline)) static void fill(volatile char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) bytes[i]++;
}

static void call_each(size_t begin, size_t end, void *body) {
  for (size_t i = begin; i < end; i++) (*(void (**)(size_t))body)(i);
}

static void for_each(size_t count, void (*body)(size_t)) { filch_parallel_for(0, count, 0, call_each, &body); }

/* ---- Reused memory ---- */

static void reuse_memory(size_t index) {
  char fixed[40] = "";
  char variable[1 + index % 700];
  fill(fixed, sizeof fixed);
  fill(memset(variable, 0, sizeof variable), sizeof variable);
  fill(memset(alloca(index % 90 + 1), 0, index % 90 + 1), index % 90 + 1);
  char *block = calloc(1, 24);
  fill(block, 24);
  block = realloc(block, index % 50 == 0 ? 300000 : 200);
  fill(block, 24);
  free(block);
  block = strdup("copied by libc");
  fill(block, 5);
  free(block);
  if (index % 50 != 0) return;
  block = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill(block, 100);
  munmap(block, 8192);
}

static void touch_neighbours(size_t index) {
  static volatile struct __attribute__((packed)) {
    char byte;
    int unaligned;
    char name[3];
  } neighbours[COUNT];
  if (index % 3 == 0) neighbours[index / 3].byte++;
  if (index % 3 == 1) neighbours[index / 3].unaligned++;
  if (index % 3 == 2) strncpy((char *)neighbours[index / 3].name, "ab", 3);
}

static void use_thread_locals(size_t index) {
  static _Thread_local size_t calls;
  static _Thread_local char *buffer;
  errno = 0;
  calls += index;
  CHECK(calls >= index);
  if (buffer == NULL) buffer = calloc(1, 16);
  fill(buffer, 16);
}

/* ---- Locks and atomics ---- */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spinlock;
static mtx_t c11_mutex;
static sem_t semaphore;
static volatile long guarded[8];

static void initialise(void) { guarded[5] = 1; }

static void use_locks(size_t index) {
  static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static atomic_flag flag = ATOMIC_FLAG_INIT;
  switch (index % 7) {
    case 0:
      pthread_mutex_lock(&mutex), guarded[0]++, pthread_mutex_unlock(&mutex);
      break;
    case 1:
      pthread_spin_lock(&spinlock), guarded[1]++, pthread_spin_unlock(&spinlock);
      break;
    case 2:
      mtx_lock(&c11_mutex), guarded[2]++, mtx_unlock(&c11_mutex);
      break;
    case 3:
      sem_wait(&semaphore), guarded[3]++, sem_post(&semaphore);
      break;
    case 4:
      (index % 2 == 0 ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&rwlock);
      (void)(index % 2 == 0 ? guarded[4]++ : guarded[4]);
      pthread_rwlock_unlock(&rwlock);
      break;
    case 5:
      pthread_once(&once, initialise), (void)guarded[5];
      break;
    default:
      while (atomic_flag_test_and_set(&flag)) {
      }
      guarded[6]++;
      atomic_flag_clear(&flag);
  }
}

static void let_last_one_sum(size_t index) {
  static _Atomic size_t done;
  static size_t values[COUNT];
  values[index] = 1;
  atomic_thread_fence(memory_order_release);
  if (atomic_fetch_add_explicit(&done, 1, memory_order_relaxed) < COUNT - 1) return;
  atomic_thread_fence(memory_order_acquire);
  for (size_t i = 0; i < COUNT; i++) CHECK(values[i] == 1);
}

static int count_locked(void *unused) {
  (void)unused;
  use_locks(0);
  return 0;
}
FILCH_TASK(int, count_locked, void *);

static void spawn_under_lock(void) {
  filch_task(count_locked) task;
  filch_group group;
  filch_group_init(&group);
  guarded[0] = 0;
  pthread_mutex_lock(&mutex);
  filch_spawn(count_locked, &task, NULL);
  filch_group_spawn(&group, count_locked, NULL, 0);
  guarded[0]++;
  pthread_mutex_unlock(&mutex);
  CHECK(filch_sync(count_locked, &task) == 0 && filch_group_wait(&group, NULL) == FILCH_OK && guarded[0] == 3);
}

/* ---- Scratch ---- */

static long *by_index, *by_slot;

static void count_by_worker(size_t index) {
  (void)index;
  CHECK(filch_worker_index() < filch_worker_count() && filch_slot() < filch_slot_count());
  by_index[filch_worker_index()]++;
  by_slot[filch_slot()]++;
}

static void count_in_tree(int depth);
FILCH_VOID_TASK(count_in_tree, int);

static void count_in_tree(int depth) {
  count_by_worker(0);
  if (depth == 0) return;
  filch_task(count_in_tree) task;
  filch_spawn(count_in_tree, &task, depth - 1);
  count_by_worker(0);
  for_each(3, count_by_worker);
  filch_sync(count_in_tree, &task);
}

enum { ROW_LENGTH = 700 };
static long (*rows)[ROW_LENGTH];

static void fill_row(int index, long *row) { row[index]++; }
FILCH_LOOP(fill_row, int, long *);

/* The inner loop uses its caller's scratch, and has more strands than one block of a set. */
static void lend_scratch(size_t index) { filch_for(fill_row, 0, ROW_LENGTH - (int)index, rows[filch_worker_index()]); }

typedef struct spare {
  struct spare *next;
  long payload;
} spare;

static spare **spares;

static void count_nothing(size_t index) { CHECK(index + filch_worker_index() < filch_worker_count()); }

static void give_back(spare *block) {
  block->next = spares[filch_worker_index()];
  spares[filch_worker_index()] = block;
}
FILCH_VOID_TASK(give_back, spare *);

/* A block passes to another worker's free list than the one that it came from. */
static void recycle(size_t index) {
  static spare fresh[COUNT];
  spare **const list = &spares[filch_worker_index()];
  spare *const block = *list != NULL ? *list : &fresh[index];
  if (*list != NULL) *list = block->next;
  if (index % 7 == 0) for_each(1, count_nothing); /* It shifts the turns of the workers. */
  if (index % 5 == 0) block->payload++;
  filch_task(give_back) task;
  filch_spawn(give_back, &task, block);
  filch_sync(give_back, &task);
}

static void use_scratch(void *unused) {
  (void)unused;
  by_index = calloc(filch_worker_count(), sizeof *by_index);
  by_slot = calloc(filch_slot_count(), sizeof *by_slot);
  for_each(COUNT, count_by_worker);
  count_in_tree(100);
  rows = allocate(filch_worker_count(), sizeof *rows);
  spares = allocate(filch_worker_count(), sizeof(spare *));
  for_each(130, lend_scratch);
  for_each(COUNT, recycle);
  free(rows);
  free(spares);
  long total = 0;
  for (size_t i = 0; i < filch_worker_count(); i++) total += by_index[i];
  CHECK(total == COUNT + 501);
  free(by_index);
  free(by_slot);
}

/* ---- Signals ---- */

static volatile sig_atomic_t signal_count;
static sigjmp_buf after_signal;

static void count_signal(int number) { signal_count += number == SIGUSR1; }

static void jump_out(int number, siginfo_t *info, void *context) {
  (void)context;
  siglongjmp(after_signal, info->si_signo == number ? 1 : 2);
}

static void raise_and_look(size_t index) {
  if (index % 10 == 0) raise(SIGUSR1);
  CHECK(signal_count == (int)index / 10 + 1);
}

static void handle_signals(void) {
  CHECK(signal(SIGUSR1, count_signal) == SIG_DFL);
  for_each(30, raise_and_look);
  struct sigaction old;
  CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = jump_out, .sa_flags = SA_SIGINFO}, &old) == 0);
  CHECK(old.sa_handler == count_signal);
  filch_task(count_locked) task;
  filch_spawn(count_locked, &task, NULL);
  switch (sigsetjmp(after_signal, 1)) {
    case 0:
      raise(SIGUSR1);
      abort();
    case 1:
      CHECK(filch_sync(count_locked, &task) == 0);
      break;
    default:
      abort();
  }
}

/* ---- Algorithms ---- */

typedef struct node {
  struct node *next;
} node;

typedef struct list {
  node *first, *last;
} list;

static void append_list(void *left, void *right, void *context) {
  (void)context;
  list *const whole = left;
  *(whole->first != NULL ? &whole->last->next : &whole->first) = ((list *)right)->first;
  whole->last = ((list *)right)->last;
}

static void append_nodes(size_t begin, size_t end, void *whole, void *nodes) {
  for (node *each = (node *)nodes + begin; each < (node *)nodes + end; each++) {
    each->next = NULL;
    append_list(whole, &(list){each, each}, NULL);
  }
}

static void add_indices(size_t begin, size_t end, void *sum, void *prefixes) {
  (void)prefixes;
  for (size_t i = begin; i < end; i++) *(size_t *)sum += i;
}

static void write_prefixes(size_t begin, size_t end, void *sum, void *prefixes) {
  for (size_t i = begin; i < end; i++) ((size_t *)prefixes)[i] = *(size_t *)sum += i;
}

static void add_sums(void *left, void *right, void *context) {
  (void)context;
  *(size_t *)left += *(size_t *)right;
}

static int descend(const void *left, const void *right, void *context) {
  (void)context;
  return (*(const size_t *)left < *(const size_t *)right) - (*(const size_t *)left > *(const size_t *)right);
}

static long identity(int index) { return index; }
FILCH_REDUCTION(long, identity, FILCH_SUM, int);

static void use_algorithms(size_t index) {
  node nodes[COUNT];
  list whole = {0};
  CHECK(filch_parallel_reduce(0, COUNT, index * 7, &whole, sizeof whole, append_nodes, append_list, nodes) == FILCH_OK);
  for (size_t i = 0; i + 1 < COUNT; i++) CHECK(nodes[i].next == &nodes[i + 1]);
  size_t large[4096] = {0};
  const size_t total = COUNT * (COUNT - 1) / 2;
  CHECK(filch_parallel_accumulate(0, COUNT, 0, large, sizeof large, add_indices, add_sums, NULL) == FILCH_OK);
  CHECK(large[0] == total);
  size_t sum = 0;
  CHECK(filch_parallel_scan(0, COUNT, index * 7, &sum, sizeof sum, add_indices, add_sums, write_prefixes, large) == 0);
  CHECK(filch_parallel_sort(large, COUNT, sizeof *large, descend, NULL) == FILCH_OK);
  CHECK(sum == total && large[0] == total && large[COUNT - 4] == 6);
  CHECK(filch_reduce(identity, -COUNT, COUNT + 1, 5) == 5);
}

/* ---- Groups ---- */

static filch_group chain;

static int extend_chain(void *length) {
  guarded[7]++;
  CHECK(fegetround() == FE_TONEAREST && filch_context_get() == &chain);
  if (--*(long *)length > 0) filch_group_spawn(&chain, extend_chain, length, sizeof(long));
  return *(long *)length == 0 ? 5 : 0;
}

static void run_chain(void *unused) {
  (void)unused;
  filch_group_init(&chain);
  fesetround(FE_UPWARD);
  filch_group_spawn(&chain, extend_chain, &(long){100000}, sizeof(long));
  int error = 0;
  CHECK(filch_group_wait(&chain, &error) == FILCH_FAILED && error == 5 && guarded[7] == 100000);
  fesetround(FE_TONEAREST);
}

/* ---- Threads ---- */

static int count_once(void *place) {
  ++**(long **)place;
  return 0;
}

static void *add_and_wait(void *group) {
  for_each(COUNT, reuse_memory);
  for_each(COUNT, use_locks);
  filch_group_spawn(group, count_locked, NULL, 0);
  CHECK(filch_group_wait(group, NULL) == FILCH_OK);
  return NULL;
}

static void share_group_with_thread(void) {
  static long count;
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, count_once, &(long *){&count}, sizeof(long *));
  pthread_t other;
  CHECK(pthread_create(&other, NULL, add_and_wait, &group) == 0);
  for_each(COUNT, use_locks);
  CHECK(pthread_join(other, NULL) == 0 && ++count == 2);
}

/* ---- Pools and fibers ---- */

static filch_pool *pool;
static long *by_pool_worker;

static void work_and_yield(size_t index) {
  reuse_memory(index);
  use_locks(index);
  by_pool_worker[filch_worker_index()]++;
  if (index % 10 == 0) (void)filch_fiber_yield();
}

static int run_job(void *result) {
  for_each(30, work_and_yield);
  ++*(long *)result;
  return 0;
}

static void start_and_wait(size_t index) {
  long result = 0;
  filch_future *futures[2] = {NULL};
  long other = 0;
  CHECK(filch_fiber_start(pool, run_job, &other, &futures[0]) == FILCH_OK);
  CHECK((index % 2 == 0 ? filch_fiber_start : filch_pool_submit)(pool, run_job, &result, &futures[1]) == FILCH_OK);
  for (size_t i = 0; i < 2; i++) {
    CHECK(filch_future_wait(futures[i], NULL) == FILCH_OK);
    filch_future_release(futures[i]);
  }
  CHECK(result == 1 && other == 1);
}

static void use_pool(void) {
  by_pool_worker = allocate(3, sizeof *by_pool_worker);
  CHECK(filch_pool_create(&(filch_pool_config){.workers = 3}, &pool) == FILCH_OK);
  for_each(40, start_and_wait);
  CHECK(filch_pool_destroy(pool) == FILCH_OK);
  CHECK(by_pool_worker[0] + by_pool_worker[1] + by_pool_worker[2] == 2400);
  free(by_pool_worker);
}

/* ---- Memory ---- */

static void lock_and_read(size_t index) {
  static _Atomic long buckets[16];
  if (index % 16 == 0) buckets[index / 16 % 16] += guarded[5];
  (void)guarded[5];
}

static void run_long_loop(void) {
  struct rusage before;
  struct rusage after;
  getrusage(RUSAGE_SELF, &before);
  for_each(3000000, lock_and_read);
  getrusage(RUSAGE_SELF, &after);
  CHECK(after.ru_maxrss - before.ru_maxrss < 8192); /* In KiB, so under three bytes for each index. */
}

int main(void) {
  CHECK(pthread_spin_init(&spinlock, 0) == 0 && mtx_init(&c11_mutex, mtx_plain) == 0 &&
        sem_init(&semaphore, 0, 1) == 0);
  run_long_loop();
  for_each(COUNT, reuse_memory);
  for_each(COUNT, touch_neighbours);
  for_each(COUNT, use_thread_locals);
  for_each(COUNT, use_locks);
  for_each(COUNT, let_last_one_sum);
  spawn_under_lock();
  handle_signals();
  use_scratch(NULL);
  for (size_t workers = 1; workers <= 3; workers++) {
    filch_runtime *runtime = NULL;
    CHECK(filch_runtime_create(&(filch_runtime_config){.workers = workers}, &runtime) == FILCH_OK);
    CHECK(filch_runtime_run(runtime, use_scratch, NULL) == FILCH_OK && filch_runtime_destroy(runtime) == FILCH_OK);
  }
  for_each(2, use_algorithms);
  filch_context_run(&chain, run_chain, NULL);
  use_pool();
  share_group_with_thread();
  return 7;
}
