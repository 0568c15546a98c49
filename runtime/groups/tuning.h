/* The groups' tuning constants. Each names the perf/run case, simulated row or test that suffers without it. Figures
 * are simulated efficiencies on 64 cores, with the constant and without, unless they say otherwise. */
#ifndef FILCH_GROUPS_TUNING_H
#define FILCH_GROUPS_TUNING_H

/* ---- When a spawn runs its task inline. docs/groups.md promises these. ---- */
enum {
  /* This many tasks fill a deque. Without a limit, group-memory grows with the number of tasks. */
  FILCH_GROUP_FULL_TASKS = 256,
  /* A large machine has a higher limit, up to the next constant. Otherwise fixed-group takes longer on 256 cores than
   * on 64. */
  FILCH_GROUP_FULL_TASKS_PER_CPU = 4,
  FILCH_GROUP_MOST_FULL_TASKS = 1024,
  /* Large arguments fill a deque sooner, but never with fewer tasks than the next constant, so that thieves still get
   * some. The test backlog/large_arguments_fill_a_queue_sooner. */
  FILCH_GROUP_FULL_LARGE_BYTES = 1 << 20,
  FILCH_GROUP_FEWEST_WHEN_FULL = 16,
  /* Inline tasks nest this deep, or twice as deep once a deque is very long. The tests
   * backlog/a_million_tasks_that_each_add_the_next_do_not_nest and backlog/a_producer_is_bounded_at_any_depth. */
  FILCH_GROUP_MOST_NESTING = 16,
  FILCH_GROUP_VERY_LONG_DEQUE = 4096
};

/* ---- How far a spawner of dependent tasks may be ahead. docs/dependencies.md promises these. ---- */
enum {
  /* The memory of the unfinished tasks. Without a limit, dependencies-memory grows with the number of tasks. A large
   * machine needs to look further ahead to find work for every core: the cholesky row. */
  FILCH_WINDOW_BYTES_PER_CPU = 64 << 10,
  FILCH_LEAST_WINDOW_BYTES = 512 << 10,
  /* However large their arguments, this many tasks may be unfinished, so that every worker can have one. */
  FILCH_WINDOW_TASKS_PER_CPU = 8
};

/* ---- Loops of spawns ---- */
enum {
  /* An owner that pushes this many tasks with no pop is a producer. group-1us: 0.66 and 0.26. */
  FILCH_GROUP_PRODUCER_PUSHES = 32,
  /* A little less than a push takes. A producer is robbed only as often as it can fill its deque. group-1us: 0.66 and
   * 0.27. */
  FILCH_GROUP_PUSH_NS = 16,
  /* How much of its buffer a producer writes in advance. group-1us: 0.66 and 0.30. */
  FILCH_GROUP_PREWRITTEN_BYTES = 2048
};

/* ---- Thieves ---- */
enum {
  /* With one, a woken worker sees no further work, so workers wake one by one. group-tree: 0.82 and 0.56. */
  FILCH_GROUP_HELPERS_PER_POSTING = 3,
  /* The least time between looks at any other deque. fixed-group, on 256 cores, uses 1.7 times the CPU without it. */
  FILCH_GROUP_TURN_NS = 2000,
  /* A helper that gets no turn for this long leaves the group. group-tree, on 256 cores: 0.61 and 0.33. */
  FILCH_GROUP_SEARCH_NS = 3000,
  /* What a stolen task costs its victim, and by how many times any loss the next steal is put off. group-flat, on two
   * real cores, takes 1.13 times as long without them. */
  FILCH_GROUP_STOLEN_TASK_COST_NS = 80,
  FILCH_GROUP_BACKOFF_FACTOR = 8,
  /* A thief leaves dependent tasks to their spawner if they take less than this, with its cache misses. It judges them
   * after the next constant's number in a row. dependencies-sweep, on two real cores. */
  FILCH_WORTHWHILE_DEPENDENT_NS = 600,
  FILCH_DEPENDENT_TASKS_PER_LOOK = 16,
  /* A limit, and no tuning: the longest that a blocked spawner's tasks wait for a thief's turn. */
  FILCH_GROUP_LONGEST_BACKOFF_NS = 500000
};

/* ---- Pipelines ---- */
enum {
  /* How many threads may be on their way to the source. With one, pipeline-20us: 0.41 and 0.32. */
  FILCH_PIPELINE_INVITATIONS = 3,
  /* While items are made faster than this, an invited thread would only add cache misses. So it watches, looking at
   * this interval and for at most this long. pipeline-short, on two real cores, is slower than oneTBB without them. */
  FILCH_PIPELINE_QUICK_ITEM_NS = 250,
  FILCH_PIPELINE_LOOK_NS = 3000,
  FILCH_PIPELINE_LONGEST_WATCH_NS = 50000
};

#endif
