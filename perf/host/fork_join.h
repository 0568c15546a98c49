/* Two calls of one task in parallel, for the kernels that fork in two. Include it after adapter.h.
 *
 *   FORK_JOIN(type, name, spawned, (arguments...), called, (arguments...));
 *
 * declares `spawned` and `called` as the results. An adapter defines it if its runtime has a quicker way than this. */
#ifndef FILCH_PERF_HOST_FORK_JOIN_H
#define FILCH_PERF_HOST_FORK_JOIN_H

#ifndef FORK_JOIN
#define WITHOUT_PARENTHESES(...) __VA_ARGS__
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarators and argument lists. */
#define FORK_JOIN(type, name, spawned, spawned_arguments, called, called_arguments) \
  TASK_SCOPE();                                                                     \
  TASK_RECORD(name) spawned##_record;                                               \
  SPAWN(name, &spawned##_record, WITHOUT_PARENTHESES spawned_arguments);            \
  const type called = name called_arguments;                                        \
  WAIT_FOR_SCOPE();                                                                 \
  const type spawned = SYNC(name, &spawned##_record)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif

#endif
