#include "perf/driver/instructions.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perf/driver/process.h"
#include "perf/driver/verdict.h"

enum { MAX_COUNTED = 10 };

/* The budgets are a few percent over the counts of gcc 12 and clang 14 on x86-64. 0 is no budget, or no target. */
typedef struct counted_entry {
  const char *label;
  double budget, target;
} counted_entry;

/* Its kernel does the work once, in a function named counted_call, and gives the number of operations as its figure.
 * The difference between two sizes leaves out whatever is done only once. */
typedef struct counted_case {
  const char *title;
  const char *kernel;
  uint64_t small_size;
  uint64_t large_size;
  counted_entry entries[MAX_COUNTED];
} counted_case;

static const counted_case counted_cases[] = {
    {"Instructions per spawn and sync in fib, the function's own included",
     "fib-counted",
     18,
     24,
     {{"real-calls"},
      {"serial"},
      {"filch/1", 38, 35},
      {"filch-shared/1", 42},
      {"filch-pic/1", 42},
      {"filch-clang/1", 44},
      {"libgomp/1"},
      {"libomp/1"},
      {"onetbb/1"}}},
    {"Instructions per small loop, with one worker", "loop-counted", 100, 1100, {{"filch/1", 90}}},
    {"Instructions per loop of 16 chunks, with a second worker that is busy",
     "split-loop-counted",
     100,
     1100,
     {{"filch/2", 2060}}},
};

typedef struct count {
  double instructions;
  double operations;
} count;

/* Zero if the profile has no total. */
static double read_total(const char *path) {
  static const char key[] = "totals:";
  FILE *const profile = fopen(path, "r");
  if (profile == NULL) err(EXIT_FAILURE, "cannot read %s", path);
  double total = 0;
  char line[BUFSIZ];
  while (fgets(line, sizeof line, profile) != NULL) {
    if (strncmp(line, key, strlen(key)) == 0) total = strtod(line + strlen(key), NULL);
  }
  fclose(profile);
  return total;
}

static count run_under_callgrind(entry *counted, uint32_t timeout_s) {
  char output_option[] = "--callgrind-out-file=" P_tmpdir "/filch-callgrind-XXXXXX";
  char *const path = strchr(output_option, '=') + 1;
  const int file = mkstemp(path);
  if (file < 0) err(EXIT_FAILURE, "cannot create %s", path);
  close(file);

  /* The wildcard covers a C++ signature, and the suffix of a function that gcc has specialised. */
  const char *const callgrind[] = {"valgrind",    "--quiet", "--tool=callgrind", "--toggle-collect=counted_call*",
                                   output_option, NULL};
  count result = {0};
  process running = process_start(counted, callgrind, timeout_s);
  process_begin_turn(&running);
  process_end_turn(&running, &result.operations);
  process_finish(&running);
  result.instructions = read_total(path);
  unlink(path);
  if (counted->state == ENTRY_SOUND && result.instructions == 0) {
    warnx("callgrind saw no counted_call in %s", counted->label);
    counted->state = ENTRY_FAILED;
  }
  return result;
}

static bool print_count(const counted_case *definition, const counted_entry *row, const options *chosen) {
  const char *const label = row->label;
  entry counted;
  entry_init(&counted, label, definition->kernel, definition->small_size);
  if (counted.state == ENTRY_SKIPPED || !options_select_contender(chosen, counted.contender->name)) {
    printf("  %-14s %8s\n", label, "skipped");
    return true;
  }
  const count small = run_under_callgrind(&counted, chosen->timeout_s);
  counted.size = definition->large_size;
  const count large = counted.state == ENTRY_SOUND ? run_under_callgrind(&counted, chosen->timeout_s) : small;
  if (counted.state == ENTRY_FAILED) {
    printf("  %-14s %8s\n", label, "FAILED");
    return false;
  }

  const double each = (large.instructions - small.instructions) / (large.operations - small.operations);
  printf("  %-14s %8.1f", label, each);
  const bool is_within = row->budget == 0 || each <= row->budget;
  if (row->budget != 0) printf("  %s its budget of %g", is_within ? "within" : "OVER", row->budget);
  if (row->target != 0)
    printf("; %s: target at most %g", outcome_name(each <= row->target ? MET : MISSED), row->target);
  putchar('\n');
  return is_within;
}

bool count_instructions(const options *chosen) {
  bool sound = true;
  for (size_t i = 0; i < sizeof counted_cases / sizeof *counted_cases; i++) {
    const counted_case *const definition = &counted_cases[i];
    printf("\n%s\n", definition->title);
    for (size_t j = 0; j < MAX_COUNTED && definition->entries[j].label != NULL; j++) {
      sound &= print_count(definition, &definition->entries[j], chosen);
    }
  }
  return sound;
}
