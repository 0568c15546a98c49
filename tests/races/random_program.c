#include "tests/races/random_program.h"

#include <filch/group.h>
#include <stdlib.h>

enum { ALL_BODIES = 160, DEEPEST = 5, MOST_ACCESSES = ALL_BODIES * MOST_STEPS + SLOTS, WORDS = MOST_ACCESSES / 64 + 1 };

/* ---- Generating ---- */

static struct {
  uint64_t state;
  bool has_atomics, reads_all;
  size_t write_odds, body_count;
  body bodies[ALL_BODIES];
} maker;

static size_t roll(size_t sides) {
  maker.state = maker.state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (size_t)((maker.state >> 32) * sides >> 32);
}

/* A few cells are read very often, so that many reads must be remembered. */
static step make_access(void) {
  const size_t size = roll(2) == 0 ? 8 : (size_t)1 << roll(3);
  const bool is_popular = roll(2) == 0;
  return (step){.kind = ACCESS,
                .number = is_popular ? roll(3) : 3 + roll(CELLS - 3),
                .is_write = roll(is_popular ? 150 : maker.write_odds) == 0,
                .offset = roll(8 / size) * size,
                .size = size};
}

/* Tasks read every cell, and the outer code writes each about once. So a race often depends on a single read. */
static step make_sweep(bool may_write) {
  if (may_write && roll(8) != 0) return (step){.kind = ACCESS, .number = roll(CELLS), .is_write = true, .size = 8};
  return (step){.kind = ACCESS, .number = ALL_CELLS, .size = 8};
}

static body *make_body(size_t depth, size_t groups, bool owns_group);

static step make_fork(size_t depth, size_t groups, bool owns_group, bool *is_spawned) {
  static const step_kind kinds[] = {SPAWN, SPAWN, SPAWN, LOOP, JOIN, GROUP, GROUP_SPAWN, GROUP_SPAWN, PIPELINE};
  step made = {.kind = kinds[roll(sizeof kinds / sizeof *kinds)], .body_count = 1};
  if (maker.reads_all && depth == 0 && roll(4) != 0) made.kind = SPAWN;
  if (owns_group && roll(2) == 0) made.kind = DEPENDENT_SPAWN;
  if (made.kind == GROUP_SPAWN && groups == 0) made.kind = GROUP;
  if (made.kind == GROUP_SPAWN) made.number = roll(groups);
  if (made.kind == JOIN) made.body_count = 2;
  if (made.kind == LOOP) made.body_count = 1 + roll(5);
  for (size_t i = 0; i < KEYS; i++) made.modes[i] = (uint8_t[]){0, FILCH_READS, FILCH_WRITES}[roll(3)];
  if (made.kind == PIPELINE) {
    made.number = 1 + roll(3);
    made.body_count = STAGES * (1 + roll(MOST_BODIES / STAGES));
    depth += 2;
  }
  if (made.kind == SPAWN) {
    made.number = roll(SLOTS);
    is_spawned[made.number] = !is_spawned[made.number];
    if (!is_spawned[made.number]) return (step){.kind = SYNC, .number = made.number};
  }
  const bool is_group = made.kind == GROUP;
  for (size_t i = 0; i < made.body_count; i++) made.bodies[i] = make_body(depth + 1, groups + is_group, is_group);
  return made;
}

static void add_syncs(body *made, const bool *is_spawned, bool writes_between) {
  for (size_t slot = 0; slot < SLOTS; slot++) {
    if (!is_spawned[slot]) continue;
    made->steps[made->count++] = (step){.kind = SYNC, .number = slot};
    if (writes_between) made->steps[made->count++] = make_sweep(true);
  }
}

static body *make_body(size_t depth, size_t groups, bool owns_group) {
  static body empty;
  if (maker.body_count == ALL_BODIES) return &empty;
  body *const made = &maker.bodies[maker.body_count++];
  bool is_spawned[SLOTS] = {false};
  const bool is_long = depth == 0 || owns_group || roll(6) == 0;
  made->count = is_long ? MOST_STEPS : 1 + roll(4);
  for (size_t i = 0; i < made->count; i++) {
    const size_t choice = roll(20);
    if (choice < (is_long ? 11U : 4U) && depth < DEEPEST) {
      made->steps[i] = make_fork(depth, groups, owns_group, is_spawned);
    } else if (choice == 19) {
      made->steps[i] = (step){.kind = PADDING, .number = roll(8) == 0 ? roll(9000) : roll(700)};
    } else if (choice >= 16 && maker.has_atomics) {
      made->steps[i] = (step){.kind = roll(2) == 0 ? RELEASE : ACQUIRE, .number = roll(KEYS)};
    } else {
      made->steps[i] = maker.reads_all ? make_sweep(depth == 0) : make_access();
    }
  }
  add_syncs(made, is_spawned, maker.reads_all && depth == 0);
  return made;
}

const body *generate_program(uint64_t seed, bool has_atomics) {
  maker.state = seed * UINT64_C(0x9e3779b97f4a7c15);
  maker.has_atomics = has_atomics;
  maker.reads_all = seed % 2 != 0;
  maker.body_count = 0;
  maker.write_odds = 3 + roll(40);
  return make_body(0, 0, false);
}

/* ---- The oracle. It compares each access with every earlier one. ---- */

typedef struct accesses {
  uint64_t bits[WORDS];
} accesses;

typedef struct group_order {
  accesses ended, writers[KEYS], readers[KEYS];
} group_order;

static struct {
  const step *seen[MOST_ACCESSES];
  size_t count;
  uint32_t racing;
  accesses released[KEYS];
} oracle;

static void add_all(accesses *set, const accesses *other) {
  for (size_t i = 0; i < WORDS; i++) set->bits[i] |= other->bits[i];
}

static void judge_access(const step *access, accesses *before) {
  for (size_t i = 0; i < oracle.count; i++) {
    const step *const other = oracle.seen[i];
    const size_t cell = other->number < access->number ? other->number : access->number;
    const bool shares_cell = other->number == access->number || other->number + access->number - cell == ALL_CELLS;
    const bool overlaps =
        shares_cell && other->offset < access->offset + access->size && access->offset < other->offset + other->size;
    if (overlaps && (other->is_write || access->is_write) && (before->bits[i / 64] >> i % 64 & 1) == 0) {
      oracle.racing |= UINT32_C(1) << cell;
    }
  }
  before->bits[oracle.count / 64] |= UINT64_C(1) << oracle.count % 64;
  oracle.seen[oracle.count++] = access;
}

static accesses judge(const body *code, accesses before, group_order *groups, size_t group_count);

static void judge_dependent(const step *spawn, accesses before, group_order *groups, size_t group_count) {
  group_order *const own = &groups[group_count - 1];
  for (size_t key = 0; key < KEYS; key++) {
    if (spawn->modes[key] != 0) add_all(&before, &own->writers[key]);
    if (spawn->modes[key] == FILCH_WRITES) add_all(&before, &own->readers[key]);
  }
  const accesses end = judge(spawn->bodies[0], before, groups, group_count);
  add_all(&own->ended, &end);
  for (size_t key = 0; key < KEYS; key++) {
    if (spawn->modes[key] != 0)
      add_all(spawn->modes[key] == FILCH_WRITES ? &own->writers[key] : &own->readers[key], &end);
  }
}

/* A loop, a join or a pipeline. */
static accesses judge_branches(const step *fork, const accesses *before, group_order *groups, size_t group_count) {
  accesses ends[MOST_BODIES] = {0};
  accesses all = *before;
  for (size_t i = 0; i < fork->body_count; i++) {
    accesses start = *before;
    if (fork->kind == PIPELINE) {
      const size_t stage = i % STAGES;
      if (stage > 0) add_all(&start, &ends[i - 1]);
      if (i >= STAGES && (stage == 0 || fork->modes[stage] != 0)) add_all(&start, &ends[i - STAGES]);
      if (stage == 0 && i / STAGES >= fork->number) add_all(&start, &ends[i - (fork->number - 1) * STAGES - 1]);
    }
    ends[i] = judge(fork->bodies[i], start, groups, group_count);
    add_all(&all, &ends[i]);
  }
  return all;
}

static accesses judge(const body *code, accesses before, group_order *groups, size_t group_count) {
  accesses spawned[SLOTS] = {0};
  for (const step *each = code->steps; each < code->steps + code->count; each++) {
    if (each->kind == ACCESS) {
      judge_access(each, &before);
    } else if (each->kind == SPAWN) {
      spawned[each->number] = judge(each->bodies[0], before, groups, group_count);
    } else if (each->kind == SYNC) {
      add_all(&before, &spawned[each->number]);
    } else if (each->kind == GROUP) {
      groups[group_count] = (group_order){0};
      before = judge(each->bodies[0], before, groups, group_count + 1);
      add_all(&before, &groups[group_count].ended);
    } else if (each->kind == GROUP_SPAWN) {
      const accesses end = judge(each->bodies[0], before, groups, group_count);
      add_all(&groups[each->number].ended, &end);
    } else if (each->kind == DEPENDENT_SPAWN) {
      judge_dependent(each, before, groups, group_count);
    } else if (each->kind == RELEASE) {
      add_all(&oracle.released[each->number], &before);
    } else if (each->kind == ACQUIRE) {
      add_all(&before, &oracle.released[each->number]);
    } else {
      before = judge_branches(each, &before, groups, group_count);
    }
  }
  return before;
}

uint32_t racing_cells(const body *program) {
  static group_order groups[MOST_GROUPS];
  oracle.count = 0;
  oracle.racing = 0;
  for (size_t key = 0; key < KEYS; key++) oracle.released[key] = (accesses){0};
  (void)judge(program, (accesses){0}, groups, 0);
  return oracle.racing;
}
