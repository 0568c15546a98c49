#include "perf/lab/options.h"

#include <filch/runtime.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_REPEATS = 5, MAX_REPEATS = 1000, DEFAULT_TIMEOUT_S = 60, MAX_TIMEOUT_S = 7 * 24 * 3600 };

/* Those from THRESHOLD on are for sweep alone. */
enum { HELP = 'h', VERSION = 256, HTML, CORES, THRESHOLD, VALUES, WORKERS, REPEATS, TIMEOUT, TIME_AFTER, INPUT, CSV };

static const struct option known_options[] = {{"help", no_argument, NULL, HELP},
                                              {"version", no_argument, NULL, VERSION},
                                              {"html", required_argument, NULL, HTML},
                                              {"cores", required_argument, NULL, CORES},
                                              {"threshold", required_argument, NULL, THRESHOLD},
                                              {"values", required_argument, NULL, VALUES},
                                              {"workers", required_argument, NULL, WORKERS},
                                              {"repeats", required_argument, NULL, REPEATS},
                                              {"timeout", required_argument, NULL, TIMEOUT},
                                              {"time-after", required_argument, NULL, TIME_AFTER},
                                              {"input", required_argument, NULL, INPUT},
                                              {"csv", required_argument, NULL, CSV},
                                              {0}};

static const char help[] =
    "Usage: filch-lab report [OPTION]... FILE\n"
    "       filch-lab sweep [OPTION]... -- PROGRAM [ARG]...\n"
    "Tells which threshold to pick for a filch program, and how far the program will scale.\n"
    "\n"
    "report explains a profile, which FILCH_PROFILE=FILE PROGRAM records, or a sweep's CSV.\n"
    "sweep times PROGRAM over its thresholds' values and over worker counts, and recommends values.\n"
    "\n"
    "For both:\n"
    "  --html FILE        also write one self-contained page, with plots by gnuplot\n"
    "  --cores N          advise for N cores (a sweep's default: the most workers that had a core each)\n"
    "  --help, --version\n"
    "\n"
    "For sweep:\n"
    "  --threshold NAME   vary this one; may be repeated (default: each that PROGRAM declares)\n"
    "  --values A,B,...   the values to try (default: nine around the threshold's default)\n"
    "  --workers A,B,...  the worker counts (default: 1, 2, 4 and so on, up to the cores)\n"
    "  --repeats N        timed runs of each setting (default: 5)\n"
    "  --timeout SECONDS  the longest that one run may take (default: 60)\n"
    "  --time-after TEXT  use the time that PROGRAM prints after TEXT, such as 12.5 ms\n"
    "  --input FILE       PROGRAM's standard input (default: none)\n"
    "  --csv FILE         where the measurements go (default: sweep.csv, or sweep-2.csv and so on)\n"
    "\n"
    "Examples:\n"
    "  FILCH_PROFILE=sort.json ./sort && filch-lab report sort.json\n"
    "  filch-lab sweep --cores 64 --html sort.html -- ./sort\n"
    "\n"
    "Exits with 1 if a file or a run failed, and 2 for a bad argument. Ctrl-C keeps what was measured.\n";

static _Noreturn void answer(const char *reply) {
  if (fputs(reply, stdout) == EOF || fflush(stdout) != 0) quit(EXIT_FAILURE, "cannot write to standard output");
  _Exit(EXIT_SUCCESS);
}

bool number_list_add(number_list *list, uint64_t number) {
  size_t place = 0;
  while (place < list->count && list->numbers[place] < number) place++;
  if (place < list->count && list->numbers[place] == number) return true;
  if (list->count == G_N_ELEMENTS(list->numbers)) return false;
  memmove(list->numbers + place + 1, list->numbers + place, (list->count++ - place) * sizeof number);
  list->numbers[place] = number;
  return true;
}

static uint64_t read_number(const char *option, const char *word, uint64_t least, uint64_t most) {
  uint64_t number = 0;
  if (parse_whole(text_trimmed(word), &number) && number >= least && number <= most) return number;
  quit(EXIT_USAGE, "--%s takes whole numbers from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least, most, word);
}

static void read_list(number_list *list, const char *option, const char *words, uint64_t least, uint64_t most) {
  g_auto(GStrv) parts = g_strsplit_set(words, ", ", -1);
  for (char **part = parts; *part != NULL; part++) {
    if (**part == '\0') continue;
    if ((*part)[0] == '0' && (*part)[1] != '\0') {
      quit(EXIT_USAGE, "--%s has '%s' in '%s'; write numbers without thousands separators", option, *part, words);
    }
    if (!number_list_add(list, read_number(option, *part, least, most))) {
      quit(EXIT_USAGE, "--%s takes at most %zu numbers", option, list->count);
    }
  }
  if (list->count == 0) quit(EXIT_USAGE, "--%s needs a list of numbers, such as 1,2,4", option);
}

static void apply(options *chosen, const struct option *option, const char *value) {
  const char *const name = option->name;
  if (option->val >= THRESHOLD && !chosen->is_sweep) quit(EXIT_USAGE, "--%s is for sweep, not report", name);
  if (value[0] == '\0') quit(EXIT_USAGE, "--%s needs a value", name);
  switch (option->val) {
    case HTML:
      chosen->html_path = value;
      break;
    case CORES:
      chosen->cores = read_number(name, value, 1, FILCH_MAX_WORKERS);
      break;
    case THRESHOLD:
      if (chosen->threshold_count == MAX_THRESHOLDS) quit(EXIT_USAGE, "at most %d thresholds", MAX_THRESHOLDS);
      if (strchr(value, '=') != NULL) quit(EXIT_USAGE, "--threshold takes one name; give its values with --values");
      if (strchr(value, ',') != NULL) quit(EXIT_USAGE, "--threshold takes one name, and a name cannot have a comma");
      chosen->thresholds[chosen->threshold_count++] = value;
      break;
    case VALUES:
      read_list(&chosen->values, name, value, 0, SIZE_MAX);
      break;
    case WORKERS:
      read_list(&chosen->workers, name, value, 1, FILCH_MAX_WORKERS);
      break;
    case REPEATS:
      chosen->repeats = read_number(name, value, 1, MAX_REPEATS);
      break;
    case TIMEOUT:
      chosen->timeout_s = read_number(name, value, 1, MAX_TIMEOUT_S);
      break;
    case TIME_AFTER:
      chosen->time_label = value;
      break;
    case INPUT:
      chosen->input_path = value;
      break;
    default:
      chosen->csv_path = value;
  }
}

static void read_options(int argc, char **argv, options *chosen) {
  /* For sweep, options end at the program's name, and the rest are its own. */
  const char *const letters = chosen->is_sweep ? "+:h" : ":h";
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): the lab has one thread. */
  for (int code, which = 0; (code = getopt_long(argc, argv, letters, known_options, &which)) != -1;) {
    if (code == HELP) answer(help);
    if (code == VERSION) answer("filch-lab " LAB_VERSION "\n");
    if (code == ':') quit(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
    if (code == '?') {
      quit(EXIT_USAGE, "there is no option %s; see --help",
           optopt > 0 && optopt < VERSION ? text("-%c", optopt) : argv[optind - 1]);
    }
    apply(chosen, &known_options[which], optarg);
  }
  chosen->operands = argv + optind;
}

void options_parse(int argc, char **argv, options *chosen) {
  *chosen = (options){.repeats = DEFAULT_REPEATS, .timeout_s = DEFAULT_TIMEOUT_S};
  if (argc < 2) quit(EXIT_USAGE, "say 'report FILE' or 'sweep -- PROGRAM'; see --help");
  const char *const command = argv[1];
  if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0 || strcmp(command, "help") == 0) answer(help);
  if (strcmp(command, "--version") == 0) answer("filch-lab " LAB_VERSION "\n");
  chosen->is_sweep = strcmp(command, "sweep") == 0;
  if (!chosen->is_sweep && strcmp(command, "report") != 0) {
    quit(EXIT_USAGE, "the first word must be report or sweep, not '%s'; see --help", command);
  }
  read_options(argc - 1, argv + 1, chosen);
  const size_t operands = g_strv_length(chosen->operands);
  if (chosen->is_sweep && operands == 0) quit(EXIT_USAGE, "sweep needs a program: filch-lab sweep -- PROGRAM [ARG]...");
  if (!chosen->is_sweep && operands != 1) quit(EXIT_USAGE, "report needs one file: a profile, or a sweep's CSV");
}
