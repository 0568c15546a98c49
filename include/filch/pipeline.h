/** @file
 * Pipelines: a source makes items one by one, and each item passes through a list of stages.
 *
 * Every callback sees the caller's filch_context_get(), runs in the caller's floating-point mode, and may spawn, loop
 * or run another pipeline. With `FILCH_SERIAL` defined, each item passes all the stages before the next is made.
 */
#ifndef FILCH_PIPELINE_H
#define FILCH_PIPELINE_H

#include <filch/detail/serial.h>

FILCH_DETAIL_BEGIN_C

/** Fills the buffer with the next item; or sets `*is_end`, which starts as false, if there is none. Returns 0, or an
 * error of the user's own, which also makes no item. Calls never overlap, and may block. */
typedef int (*filch_pipeline_source)(void *item, bool *is_end, void *context);

/** Releases what an item owns, when an error keeps it from passing every stage. Calls may overlap. */
typedef void (*filch_pipeline_cleanup)(void *item, void *context);

/** Whether a stage's calls may overlap. */
typedef enum filch_stage_kind {
  FILCH_STAGE_SERIAL = 0,  /**< One item at a time, in the source's order. The stage may block. */
  FILCH_STAGE_PARALLEL = 1 /**< Any number of items at a time, in any order. */
} filch_stage_kind;

/** One step in the work on each item. */
typedef struct filch_stage {
  int (*function)(void *item, void *context); /**< Returns 0, or an error of the user's own. */
  filch_stage_kind kind;                      /**< Serial or parallel. */
} filch_stage;

/** Runs the source until it ends, and passes each of its items through the stages.
 *
 * `buffers` is the caller's array of `capacity` buffers, each of `item_size` bytes. An item stays in one buffer, so at
 * most `capacity` are in flight. The library never reads or writes a buffer: the source finds it as it was left.
 *
 * An error stops the source, once its current call has returned. The result is then FILCH_FAILED, and `*error` is the
 * error of the earliest item in the source's order. Earlier items still pass every stage. Each item either passes
 * every stage or is given to `cleanup`, once; that includes an item for which a stage failed. `cleanup` and `error` may
 * be null, and `*error` is 0 with any other result.
 *
 * Bad input gives FILCH_NULL_ARGUMENT, FILCH_NO_STAGES, FILCH_BAD_STAGE_KIND or FILCH_BAD_CAPACITY, before any call.
 * Without memory, the items pass one at a time. */
FILCH_DETAIL_API filch_status filch_parallel_pipeline(void *buffers, size_t capacity, size_t item_size,
                                                      filch_pipeline_source source, const filch_stage *stages,
                                                      size_t stage_count, filch_pipeline_cleanup cleanup, void *context,
                                                      int *error);

#ifdef FILCH_SERIAL
#define filch_parallel_pipeline(...) FILCH_DETAIL_SERIALLY(filch_parallel_pipeline(__VA_ARGS__))
#endif

FILCH_DETAIL_END_C

#endif
