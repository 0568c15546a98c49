#ifndef FILCH_PERF_COMMON_STACK_SIZE_H
#define FILCH_PERF_COMMON_STACK_SIZE_H

#include <stddef.h>

/* The stack of every contender's threads, in bytes: room for the deepest kernel on the peer with the largest frames. */
#define CONTENDER_STACK_SIZE ((size_t)256 << 20)

#endif
