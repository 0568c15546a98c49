/** @file
 * filch: a work-stealing fork/join runtime. This header includes all but fiber.h and deque.h, which have
 * libraries of their own.
 */
#ifndef FILCH_FILCH_H
#define FILCH_FILCH_H

#include <filch/context.h>
#include <filch/counters.h>
#include <filch/deadline.h>
#include <filch/future.h>
#include <filch/group.h>
#include <filch/loop.h>
#include <filch/pipeline.h>
#include <filch/pool.h>
#include <filch/profile.h>
#include <filch/reduce.h>
#include <filch/runtime.h>
#include <filch/sort.h>
#include <filch/status.h>
#include <filch/task.h>
#include <filch/threshold.h>
#include <filch/typed_loop.h>
#include <filch/worker.h>

#endif
