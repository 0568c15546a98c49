/* A reduction with one accumulator for each thread. The caller folds into the user's, a thief makes its own when it
 * first steals a part, and they are merged at the end.
 *
 * Accumulators are keyed by member. A worker index would not do: a fiber that is suspended inside a fold leaves its
 * index to other code, but keeps its member. */
#include <filch/context.h>
#include <filch/reduce.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"
#include "runtime/lifecycle/default_runtime.h"

enum { BUCKET_BITS = 5, BUCKETS = 1 << BUCKET_BITS };

/* It lies after its accumulator, in the same allocation, on a cache line that nobody writes during the loop. */
typedef struct participant {
  const filch_member *member;
  void *accumulator, *allocation;
  struct participant *next; /* In its bucket; once the loop has ended, among all the participants. */
} participant;

typedef struct accumulation {
  _Alignas(FILCH_CACHE_LINE) filch_admission admission; /* First, so that its address is the whole's. */
  participant caller;                                   /* Without a member if no thread can steal. */
  filch_fold fold;
  filch_merge merge;
  void *context;
  size_t size;
  const char *identity; /* The identity is these `period` bytes, over and over. Null if no thief can have a copy. */
  size_t period;
  _Atomic(participant *) thieves[BUCKETS]; /* A hash table that only grows. */
} accumulation;

/* ---- Finding and making accumulators ---- */

static _Atomic(participant *) *bucket_of(accumulation *self, const filch_member *member) {
  return &self->thieves[(uint64_t)(uintptr_t)member * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

/* Null if the running code has none yet. */
static void *own_accumulator(accumulation *self) {
  const filch_member *const member = filch_self.member;
  if (member == self->caller.member || self->caller.member == NULL) return self->caller.accumulator;
  /* Pairs with the exchange in add_thief(). */
  const participant *each = atomic_load_explicit(bucket_of(self, member), memory_order_acquire);
  while (each != NULL && each->member != member) each = each->next;
  return each != NULL ? each->accumulator : NULL;
}

/* The accumulator is aligned by hand. Asked for a large block at a large alignment, glibc maps fresh pages on every
 * call, and their faults cost more than the merge. */
static bool add_thief(accumulation *self) {
  const size_t offset = (self->size + FILCH_CACHE_LINE - 1) / FILCH_CACHE_LINE * FILCH_CACHE_LINE;
  const size_t alignment = filch_accumulator_alignment(self->size);
  char *const allocation = aligned_alloc(_Alignof(max_align_t), alignment + offset + FILCH_CACHE_LINE);
  if (allocation == NULL) return false;
  char *const accumulator = allocation + -(uintptr_t)allocation % alignment;
  filch_fill_with_identity(accumulator, self->size, self->identity, self->period);
  participant *const thief = (participant *)(accumulator + offset);
  *thief = (participant){.member = filch_self.member, .accumulator = accumulator, .allocation = allocation};
  _Atomic(participant *) *const bucket = bucket_of(self, thief->member);
  participant *first = NULL;
  while (!atomic_compare_exchange_weak_explicit(bucket, &first, thief, memory_order_release, memory_order_relaxed)) {
    thief->next = first;
  }
  return true;
}

static bool admit_thief(filch_admission *admission) {
  accumulation *const self = (accumulation *)admission;
  return own_accumulator(self) != NULL || (self->identity != NULL && add_thief(self));
}

static void fold_chunk(size_t begin, size_t end, void *context) {
  accumulation *const self = context;
  self->fold(begin, end, own_accumulator(self), self->context);
}

/* ---- Merging ---- */

typedef struct merge_job {
  const accumulation *accumulation;
  const participant *first;
  size_t count;
} merge_job;

/* Merges a stretch of the list into its first accumulator, as a parallel tree, and frees the others. */
static void merge_stretch(void *context) {
  const merge_job *const job = context;
  if (job->count < 2) return;
  merge_job left = {job->accumulation, job->first, job->count / 2};
  merge_job right = {job->accumulation, job->first->next, job->count - left.count};
  for (size_t i = 1; i < left.count; i++) right.first = right.first->next;
  if (left.count > 1) {
    filch_join(merge_stretch, &left, merge_stretch, &right);
  } else {
    merge_stretch(&right);
  }
  const accumulation *const self = job->accumulation;
  FILCH_DETAIL_CHECK_CALL(self->merge(left.first->accumulator, right.first->accumulator, self->context));
  free(right.first->allocation);
}

static void merge_all(accumulation *self) {
  merge_job all = {self, &self->caller, 1};
  participant *last = &self->caller;
  for (size_t i = 0; i < BUCKETS; i++) {
    last->next = atomic_load_explicit(&self->thieves[i], memory_order_relaxed); /* The loop's syncs have ordered it. */
    for (; last->next != NULL; last = last->next) all.count++;
  }
  /* The new scope gives thieves the caller's floating-point mode. */
  if (all.count > 1) filch_context_run(filch_context_get(), merge_stretch, &all);
}

/* ---- Starting ---- */

static void run_with_thieves(accumulation *self, filch_split *split) {
  char pattern[FILCH_PATTERN_BYTES];
  self->period = filch_identity_period(self->caller.accumulator, self->size);
  char *const identity = self->period <= sizeof pattern ? pattern : filch_allocate_accumulators(1, self->period);
  if (identity != NULL) self->identity = memcpy(identity, self->caller.accumulator, self->period);
  filch_split_run(split);
  self->identity = NULL;
  if (identity != pattern) free(identity);
  merge_all(self);
}

filch_status filch_parallel_accumulate(size_t begin, size_t end, size_t grain, void *accumulator, size_t size,
                                       filch_fold fold, filch_merge merge, void *context) {
  if (accumulator == NULL || fold == NULL || merge == NULL) return FILCH_NULL_ARGUMENT;
  if (size > PTRDIFF_MAX) return FILCH_NO_MEMORY;
  if (begin >= end) return FILCH_OK;
  accumulation self = {.admission = {admit_thief},
                       .caller = {.member = filch_member_with_thieves(), .accumulator = accumulator},
                       .fold = fold,
                       .merge = merge,
                       .context = context,
                       .size = size};
  filch_split split = filch_split_for(begin, end, grain, (uintptr_t)fold, fold_chunk, &self);
  split.admission = &self.admission;
  if (self.caller.member != NULL) {
    run_with_thieves(&self, &split);
  } else {
    filch_split_run(&split);
  }
  return FILCH_OK;
}
