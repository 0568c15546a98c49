/* Every loop behind one signature, so that one matrix of tests covers them all. */
#ifndef FILCH_TESTS_ALGORITHMS_LOOP_KINDS_H
#define FILCH_TESTS_ALGORITHMS_LOOP_KINDS_H

#include <filch/filch.h>

typedef void (*any_loop)(size_t begin, size_t end, size_t grain, filch_loop_body body, void *context);

enum { LOOP_KINDS = 9 };
extern const any_loop loop_kinds[LOOP_KINDS];

#endif
