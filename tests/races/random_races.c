/* random_races FIRST_SEED COUNT runs random programs, each in a child, and compares the cells for which races are
 * reported with those that the program's graph gives. */
#include <filch/filch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/races/random_program.h"

/* ---- Cells. Each is touched on a line of its own, which identifies it in a report. ---- */

static volatile union {
  uint8_t bytes[8];
  uint16_t pairs[4];
  uint32_t halves[2];
  uint64_t whole;
} cells[CELLS];

#define TOUCH(place) (access->is_write ? (void)((place) = 1) : (void)(place))
#define CELL(n)                                                        \
  case n:                                                              \
    if (access->size == 1) TOUCH(cells[n].bytes[access->offset]);      \
    if (access->size == 2) TOUCH(cells[n].pairs[access->offset / 2]);  \
    if (access->size == 4) TOUCH(cells[n].halves[access->offset / 4]); \
    if (access->size == 8) TOUCH(cells[n].whole);                      \
    break;

enum { LINE_OF_FIRST_CELL = __LINE__ + 3 };
static void touch(const step *access) { /* NOLINT(readability-function-size) */
  switch (access->number) {
    CELL(0)
    CELL(1)
    CELL(2)
    CELL(3)
    CELL(4)
    CELL(5)
    CELL(6)
    CELL(7)
    CELL(8)
    CELL(9)
    CELL(10)
    CELL(11)
    CELL(12)
    CELL(13)
    CELL(14)
    CELL(15)
    CELL(16)
    CELL(17)
    CELL(18)
    CELL(19)
    CELL(20)
    CELL(21)
    CELL(22)
    CELL(23)
    CELL(24)
    CELL(25)
    CELL(26)
    CELL(27)
    CELL(28)
    CELL(29)
    CELL(30)
    CELL(31)
    default:
      abort();
  }
}

static void touch_cells(const step *access) {
  for (size_t cell = 0; access->number == ALL_CELLS && cell < CELLS; cell++) touch(&(step){.number = cell, .size = 8});
  if (access->number != ALL_CELLS) touch(access);
}

/* ---- Running a program ---- */

typedef struct call {
  const body *code;
  size_t group_count;
  filch_group *groups[MOST_GROUPS];
} call;

typedef struct fork_call {
  const step *fork;
  call around;
  size_t item_count;
} fork_call;

static _Atomic int keys[KEYS];

static void run(call self);
FILCH_VOID_TASK(run, call);

static call calling(const body *code, call around) {
  around.code = code;
  return around;
}

static void run_pointee(void *self) { run(*(call *)self); }

static int run_task(void *self) {
  run_pointee(self);
  return 0;
}

static void run_indices(size_t begin, size_t end, void *context) {
  const fork_call *const self = context;
  for (size_t i = begin; i < end; i++) run(calling(self->fork->bodies[i], self->around));
}

static void do_nothing(size_t begin, size_t end, void *context) { (void)begin, (void)end, (void)context; }

/* An item is the number of its next body. */
static int run_stage(void *item, void *context) {
  const size_t number = (*(size_t *)item)++;
  run_indices(number, number + 1, context);
  return 0;
}

static int make_item(void *item, bool *is_end, void *context) {
  fork_call *const self = context;
  *(size_t *)item = STAGES * self->item_count++;
  *is_end = *(size_t *)item == self->fork->body_count;
  return *is_end ? 0 : run_stage(item, context);
}

static void run_pipeline(const step *fork, call around) {
  size_t buffers[MOST_BODIES];
  const filch_stage stages[] = {{run_stage, fork->modes[1] != 0 ? FILCH_STAGE_SERIAL : FILCH_STAGE_PARALLEL},
                                {run_stage, fork->modes[2] != 0 ? FILCH_STAGE_SERIAL : FILCH_STAGE_PARALLEL}};
  (void)filch_parallel_pipeline(buffers, fork->number, sizeof *buffers, make_item, stages, 2, NULL,
                                &(fork_call){fork, around, 0}, NULL);
}

static void run_group(call inner) {
  filch_group group;
  filch_group_init(&group);
  inner.groups[inner.group_count++] = &group;
  run(inner);
  (void)filch_group_wait(&group, NULL);
}

static void spawn_dependent(const step *spawn, call inner) {
  filch_access accesses[KEYS];
  size_t count = 0;
  for (size_t key = 0; key < KEYS; key++) {
    if (spawn->modes[key] != 0) accesses[count++] = (filch_access){&keys[key], (filch_access_mode)spawn->modes[key]};
  }
  filch_group_spawn_after(inner.groups[inner.group_count - 1], run_task, &inner, sizeof inner, accesses, count);
}

static void run(call self) {
  filch_task(run) records[SLOTS] = {0};
  for (const step *each = self.code->steps; each < self.code->steps + self.code->count; each++) {
    call inner = calling(each->bodies[0], self);
    call second = calling(each->bodies[1], self);
    switch (each->kind) {
      case ACCESS:
        touch_cells(each);
        break;
      case SPAWN:
        filch_spawn(run, &records[each->number], inner);
        break;
      case SYNC:
        filch_sync(run, &records[each->number]);
        break;
      case LOOP:
        filch_parallel_for(0, each->body_count, 0, run_indices, &(fork_call){each, self, 0});
        break;
      case JOIN:
        filch_join(run_pointee, &inner, run_pointee, &second);
        break;
      case GROUP:
        run_group(inner);
        break;
      case GROUP_SPAWN:
        filch_group_spawn(self.groups[each->number], run_task, &inner, sizeof inner);
        break;
      case DEPENDENT_SPAWN:
        spawn_dependent(each, inner);
        break;
      case PIPELINE:
        run_pipeline(each, self);
        break;
      case PADDING:
        filch_parallel_for(0, each->number, 0, do_nothing, NULL);
        break;
      case RELEASE:
        atomic_fetch_add_explicit(&keys[each->number], 1, memory_order_release);
        break;
      case ACQUIRE:
        (void)atomic_load_explicit(&keys[each->number], memory_order_acquire);
        break;
    }
  }
}

/* ---- Comparing ---- */

/* A report about anything but a cell sets a higher bit. */
static uint64_t cells_in(FILE *reports) {
  uint64_t found = 0;
  char line[1024];
  while (fgets(line, sizeof line, reports) != NULL) {
    if (strncmp(line, "  write", 7) != 0 && strncmp(line, "  read", 6) != 0 && strncmp(line, "  free", 6) != 0)
      continue;
    const char *const place = strstr(line, "random_races.c:");
    const unsigned long cell = place != NULL ? strtoul(strchr(place, ':') + 1, NULL, 10) - LINE_OF_FIRST_CELL : CELLS;
    found |= UINT64_C(1) << (cell < CELLS ? cell : CELLS);
  }
  return found;
}

static uint64_t reported_cells(const body *program) {
  int ends[2];
  if (pipe(ends) != 0) abort();
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    run((call){.code = program});
    _exit(0);
  }
  close(ends[1]);
  FILE *const reports = fdopen(ends[0], "r");
  const uint64_t found = cells_in(reports);
  fclose(reports);
  int status = 0;
  const bool ended_well = waitpid(child, &status, 0) == child && WIFEXITED(status);
  return ended_well && WEXITSTATUS(status) == (found != 0 ? 66 : 0) ? found : UINT64_MAX;
}

/* Looking up a line takes longer than a whole program. The children inherit the lines that this process has met. */
static void look_up_lines(uint64_t seed) {
  if (freopen("/dev/null", "w", stderr) == NULL) abort();
  run((call){.code = generate_program(seed, false)});
  for (size_t i = 0; i < (size_t)CELLS * 8; i++) {
    body one = {1, {{.kind = ACCESS, .number = i / 8, .is_write = i % 2 != 0, .size = (size_t)1 << i / 2 % 4}}};
    body other = {1, {{.kind = ACCESS, .number = i / 8, .is_write = true, .size = 8}}};
    run((call){.code = &(body){1, {{.kind = JOIN, .body_count = 2, .bodies = {&one, &other}}}}});
  }
  setbuf(stderr, NULL);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const uint64_t first = strtoull(argv[1], NULL, 10);
  const uint64_t count = strtoull(argv[2], NULL, 10);
  look_up_lines(first);
  uint64_t racing = 0;
  uint64_t hidden = 0;
  uint64_t failures = 0;
  for (uint64_t seed = first; seed < first + count; seed++) {
    const bool has_atomics = seed % 4 == 0;
    const body *const program = generate_program(seed, has_atomics);
    const uint64_t expected = racing_cells(program);
    const uint64_t found = reported_cells(program);
    racing += (uint64_t)__builtin_popcountll(expected);
    hidden += (uint64_t)__builtin_popcountll(expected & ~found);
    if ((found & ~expected) == 0 && (found == expected || has_atomics)) continue;
    printf("seed %" PRIu64 ": missed %" PRIx64 ", false %" PRIx64 "\n", seed, expected & ~found, found & ~expected);
    failures++;
  }
  printf("%" PRIu64 " cells, %" PRIu64 " racing, %" PRIu64 " missed\n", count * CELLS, racing, hidden);
  fflush(stdout);
  const bool has_passed = failures == 0 && 100 * hidden <= racing && racing > count && racing < count * CELLS / 2;
  return (int)syscall(SYS_exit_group, !has_passed); /* The finder would count the races of look_up_lines(). */
}
