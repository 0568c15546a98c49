/* scenes NAME brings the runtime to a known state, and then calls stop_here(). It needs three workers. */
#include <filch/filch.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/stealing.h"

/* Each function keeps its frame, since something follows its last call. */
#define FRAME static __attribute__((noinline))
static volatile int sink;

FRAME void stop_here(void) { sink = 1; }

static latch child_began = LATCH_CLOSED, grandchild_began = LATCH_CLOSED, root_is_ready = LATCH_CLOSED;
static latch has_stopped = LATCH_CLOSED;

typedef struct point {
  int x, y;
} point;

static int square(int n) { return n * n; }
static int area(point corner, const char *unit) { return corner.x * corner.y + unit[0]; }
FILCH_TASK(int, square, int);
FILCH_TASK(int, area, point, const char *);

FRAME void grandchild(int number) {
  latch_open(&grandchild_began);
  latch_wait(&root_is_ready);
  stop_here();
  latch_open(&has_stopped);
  sink = number;
}
FILCH_VOID_TASK(grandchild, int);

FRAME void hold_until_stopped(void) {
  latch_wait(&has_stopped);
  sink = 0;
}

FRAME void child(int number) {
  filch_task(grandchild) task;
  filch_spawn(grandchild, &task, number + 1);
  latch_open(&child_began);
  hold_until_stopped();
  filch_sync(grandchild, &task);
  sink = 0;
}
FILCH_VOID_TASK(child, int);

/* With both other workers held, what is spawned here stays queued. There is more than the first ring holds. */
FRAME void queue_more(void) {
  enum { SQUARES = 1000 };
  filch_task(area) first;
  filch_task(square) others[SQUARES];
  filch_spawn(area, &first, (point){3, 4}, "cm");
  for (int i = 0; i < SQUARES; i++) filch_spawn(square, &others[i], i);
  latch_open(&root_is_ready);
  hold_until_stopped();
  for (int i = SQUARES; i > 0; i--) sink = filch_sync(square, &others[i - 1]);
  sink = filch_sync(area, &first);
}

FRAME void two_steals(void) {
  filch_task(child) task;
  filch_spawn(child, &task, 7);
  latch_wait(&grandchild_began);
  queue_more();
  filch_sync(child, &task);
  sink = 0;
}

FRAME void heap_record(void) {
  filch_task(grandchild) *const task = allocate(1, sizeof *task);
  filch_spawn(grandchild, task, 5);
  latch_wait(&grandchild_began);
  latch_open(&root_is_ready);
  hold_until_stopped();
  filch_sync(grandchild, task);
  free(task);
}

/* The root's thread, as a joiner, takes the grandchild back: the chain leaves a stack and returns to it. */
FRAME void stolen_back(void) {
  decoy busy;
  send_decoy(&busy);
  filch_task(child) task;
  filch_spawn(child, &task, 1);
  latch_wait(&child_began);
  latch_open(&root_is_ready);
  filch_sync(child, &task);
  recall_decoy(&busy);
}

FRAME void body(size_t begin, size_t end, void *unused) {
  (void)end, (void)unused;
  if (begin == 0) {
    hold_until_stopped();
  } else {
    grandchild(0);
  }
  sink = 0;
}

FRAME void loop(void) {
  latch_open(&root_is_ready);
  filch_parallel_for(0, 20, 10, body, NULL);
  sink = 0;
}

FRAME void repeated_body(size_t begin, size_t end, void *is_first_call) {
  if (*(const bool *)is_first_call) {
    for (int i = 0; i < 100000; i++) sink = i;
  } else {
    if (begin == 0) latch_open(&root_is_ready);
    body(begin, end, NULL);
  }
  sink = 0;
}

/* The first call shows that the loop is long enough to be broadcast. One worker is left for its second share. */
FRAME void repeated_loop(void) {
  decoy busy;
  send_decoy(&busy);
  for (int call = 0; call < 2; call++) filch_parallel_for(0, 2, FILCH_AUTO_GRAIN, repeated_body, &(bool){call == 0});
  recall_decoy(&busy);
}

FRAME int job(void *unused) {
  (void)unused;
  grandchild(0);
  return sink;
}

FRAME void group(void) {
  filch_group tasks;
  filch_group_init(&tasks);
  filch_group_spawn(&tasks, job, NULL, 0);
  latch_open(&root_is_ready);
  hold_until_stopped();
  CHECK(filch_group_wait(&tasks, NULL) == FILCH_OK);
}

FRAME void pool(void) {
  filch_pool *jobs = NULL;
  CHECK(filch_pool_create(&(filch_pool_config){.workers = 1}, &jobs) == FILCH_OK);
  latch_open(&root_is_ready);
  CHECK(filch_pool_execute(jobs, job, NULL) == FILCH_OK);
  CHECK(filch_pool_destroy(jobs) == FILCH_OK);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  if (strcmp(argv[1], "has_two_cores") == 0) return filch_worker_count() < 2;
  if (strcmp(argv[1], "two_steals") == 0) two_steals();
  if (strcmp(argv[1], "heap_record") == 0) heap_record();
  if (strcmp(argv[1], "stolen_back") == 0) stolen_back();
  if (strcmp(argv[1], "loop") == 0) loop();
  if (strcmp(argv[1], "repeated_loop") == 0) repeated_loop();
  if (strcmp(argv[1], "group") == 0) group();
  if (strcmp(argv[1], "pool") == 0) pool();
  if (strcmp(argv[1], "unused") == 0) stop_here();
  return 0;
}
