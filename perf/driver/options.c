#include "perf/driver/options.h"

#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "perf/common/number.h"
#include "perf/driver/entry.h"

enum { DEFAULT_ROUNDS = 9, QUICK_ROUNDS = 3, DEFAULT_TIMEOUT_S = 600, MAX_TIMEOUT_S = 86400, MAX_WORKERS = 4096 };

uint32_t machine_cpus(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (uint32_t)CPU_COUNT(&cpus) : 1;
}

void options_print_help(void) {
  printf(
      "Usage: perf/run [OPTION]... [NAME]...\n"
      "Times filch beside serial code and its peers, in interleaved rounds, and checks every result.\n"
      "A NAME selects the case of that name or, if there is none, the cases whose names contain it.\n"
      "\n"
      "  --list          list the cases\n"
      "  --quick         small sizes and %d rounds: a check that everything runs\n"
      "  --rounds N      measured rounds (default %d)\n"
      "  --only A,B      run only these contenders\n"
      "  --workers A,B   the worker counts of the cores-* cases (default 1, 2, 4 and so on up to the CPUs)\n"
      "  --csv FILE      also write the results to FILE\n"
      "  --plots DIR     also write an SVG plot of each case to DIR\n"
      "  --timeout S     seconds that one turn may take (default %d)\n"
      "  --instructions  count instructions with callgrind, and hold filch to its budgets\n"
      "  --efficiency    find the smallest task at which each runtime is 90%% efficient\n"
      "  --help          show this text\n"
      "\n"
      "filch/2 is filch on two workers. *10 is ten times the size, =37 another size, @ the best of the case's\n"
      "thresholds, and + two processes at once. Lower figures are better. The spread is the interquartile range over\n"
      "the median. A ratio is the quotient of two medians. ~ marks one that is unsteady: the median of the ratios\n"
      "within the rounds differs from it by over a tenth, so the machine's speed changed. Use more rounds.\n"
      "\n"
      "Exits with 1 if a contender failed or a budget is passed, and 2 for a bad argument. A missed target is only "
      "reported.\n",
      QUICK_ROUNDS, DEFAULT_ROUNDS, DEFAULT_TIMEOUT_S);
}

static bool names_a_case(const char *filter) {
  for (size_t i = 0; case_at(i) != NULL; i++) {
    if (strcmp(case_at(i)->name, filter) == 0) return true;
  }
  return false;
}

static bool filter_matches(const char *filter, const bench_case *candidate) {
  if (names_a_case(filter)) return strcmp(candidate->name, filter) == 0;
  return !candidate->on_request && strstr(candidate->name, filter) != NULL;
}

bool options_select_case(const options *chosen, const bench_case *candidate) {
  if (chosen->filters[0] == NULL) return !candidate->on_request || chosen->action == LIST_CASES;
  for (char *const *filter = chosen->filters; *filter != NULL; filter++) {
    if (filter_matches(*filter, candidate)) return true;
  }
  return false;
}

/* The rest of a list after its first name, or null if that is the last. */
static const char *after_first(const char *list) {
  const char *const comma = strchr(list, ',');
  return comma != NULL ? comma + 1 : NULL;
}

static bool first_is(const char *list, const char *name) {
  return strcspn(list, ",") == strlen(name) && strncmp(list, name, strlen(name)) == 0;
}

bool options_select_contender(const options *chosen, const char *name) {
  for (const char *list = chosen->only; list != NULL; list = after_first(list)) {
    if (first_is(list, name)) return true;
  }
  return chosen->only == NULL;
}

static void check_filter(const char *filter) {
  for (size_t i = 0; case_at(i) != NULL; i++) {
    if (filter_matches(filter, case_at(i))) return;
  }
  errx(EXIT_USAGE, "no case matches '%s'; see --list", filter);
}

static void check_first_contender(const char *list) {
  for (const contender *known = contenders; known->name != NULL; known++) {
    if (first_is(list, known->name)) return;
  }
  errx(EXIT_USAGE, "no contender is named '%.*s'; see --list", (int)strcspn(list, ","), list);
}

static void check(const options *chosen) {
  const bool timing_options = chosen->filters[0] != NULL || chosen->csv_path != NULL ||
                              chosen->plot_directory != NULL || chosen->rounds != 0 || chosen->quick;
  if (chosen->action == COUNT_INSTRUCTIONS && timing_options) {
    errx(EXIT_USAGE, "--instructions does not go with a NAME, --csv, --plots, --quick or --rounds");
  }
  if (chosen->action == MEASURE_EFFICIENCY && (chosen->filters[0] != NULL || chosen->csv_path != NULL)) {
    errx(EXIT_USAGE, "--efficiency does not go with a NAME or --csv");
  }
  if (chosen->action == MEASURE_EFFICIENCY && !options_select_contender(chosen, "serial")) {
    errx(EXIT_USAGE, "--efficiency needs serial among the contenders");
  }
  for (char *const *filter = chosen->filters; *filter != NULL; filter++) check_filter(*filter);
  for (const char *list = chosen->only; list != NULL; list = after_first(list)) check_first_contender(list);
}

static void parse_workers(char *list, options *chosen) {
  size_t count = 0;
  for (const char *item = strsep(&list, ","); item != NULL; item = strsep(&list, ",")) {
    if (count == MAX_WORKER_COUNTS) errx(EXIT_USAGE, "--workers takes at most %d counts", MAX_WORKER_COUNTS);
    chosen->workers[count++] = (uint32_t)parse_count("--workers", item, MAX_WORKERS);
  }
  chosen->workers[count] = 0;
}

static void double_up_to(uint32_t cpus, uint32_t *workers) {
  for (uint32_t power = 1; power < cpus; power *= 2) *workers++ = power;
  *workers = cpus;
}

static int next_option(int argc, char **argv) {
  static const struct option known[] = {
      {"list", no_argument, NULL, 'l'},          {"quick", no_argument, NULL, 'q'},
      {"rounds", required_argument, NULL, 'r'},  {"only", required_argument, NULL, 'o'},
      {"workers", required_argument, NULL, 'w'}, {"csv", required_argument, NULL, 'c'},
      {"timeout", required_argument, NULL, 't'}, {"instructions", no_argument, NULL, 'i'},
      {"efficiency", no_argument, NULL, 'e'},    {"plots", required_argument, NULL, 'p'},
      {"help", no_argument, NULL, 'h'},          {0},
  };
  return getopt_long(argc, argv, "h", known, NULL); /* NOLINT(concurrency-mt-unsafe): the driver has one thread. */
}

options options_parse(int argc, char **argv) {
  options chosen = {.action = RUN_CASES, .timeout_s = DEFAULT_TIMEOUT_S};
  for (int letter = next_option(argc, argv); letter != -1; letter = next_option(argc, argv)) {
    switch (letter) {
      case 'l':
        chosen.action = LIST_CASES;
        break;
      case 'q':
        chosen.quick = true;
        break;
      case 'r':
        chosen.rounds = (uint32_t)parse_count("--rounds", optarg, MAX_ROUNDS);
        break;
      case 'o':
        chosen.only = optarg;
        break;
      case 'w':
        parse_workers(optarg, &chosen);
        break;
      case 'c':
        chosen.csv_path = optarg;
        break;
      case 't':
        chosen.timeout_s = (uint32_t)parse_count("--timeout", optarg, MAX_TIMEOUT_S);
        break;
      case 'i':
        chosen.action = COUNT_INSTRUCTIONS;
        break;
      case 'e':
        chosen.action = MEASURE_EFFICIENCY;
        break;
      case 'p':
        chosen.plot_directory = optarg;
        break;
      case 'h':
        return (options){.action = SHOW_HELP};
      default:
        errx(EXIT_USAGE, "see --help"); /* getopt_long has named the fault. */
    }
  }
  chosen.filters = argv + optind;
  check(&chosen);
  if (chosen.rounds == 0) chosen.rounds = chosen.quick ? QUICK_ROUNDS : DEFAULT_ROUNDS;
  if (chosen.workers[0] == 0) double_up_to(machine_cpus(), chosen.workers);
  return chosen;
}
