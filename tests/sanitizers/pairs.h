/* Ways to run two functions on two threads, with nothing to order them. */
#ifndef FILCH_TESTS_SANITIZERS_PAIRS_H
#define FILCH_TESTS_SANITIZERS_PAIRS_H

#include <filch/filch.h>

typedef struct pairing {
  const char *name;
  /* Each is given null. `second` waits, in a way that the sanitizer cannot see, until `first` has done its part. */
  void (*run)(filch_function first, filch_function second);
} pairing;

/* The list ends with a null name. They need a runtime of two workers. */
extern const pairing pairings[];

/* A relaxed flag, which orders nothing. */
void raise_flag(_Atomic bool *flag);
void await_flag(const _Atomic bool *flag);

#endif
