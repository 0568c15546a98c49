#include "perf/lab/sweep_file.h"

#include <csv.h>
#include <filch/runtime.h>
#include <math.h>

/* The outcome is last, so that a row cut short cannot pass for a good one. */
typedef enum column {
  VERSION,
  COMMAND,
  THRESHOLD,
  DEFAULT,
  VALUE,
  WORKERS,
  RUN,
  TIME,
  WORK,
  SPAN,
  SPAN_SPAWNS,
  STEAL,
  WAKEUP,
  ON_DEMAND,
  FIRST_DETAIL, /* One column for each of a graph's details. A file may lack them. */
  USABLE_CORES = FIRST_DETAIL + GRAPH_DETAILS,
  OUTCOME,
  COLUMNS
} column;

static const char *const column_names[COLUMNS] = {"filch_sweep_version",
                                                  "command",
                                                  "threshold",
                                                  "default",
                                                  "value",
                                                  "workers",
                                                  "run",
                                                  "time_ns",
                                                  "work_ns",
                                                  "span_ns",
                                                  "span_spawns",
                                                  "steal_ns",
                                                  "wakeup_ns",
                                                  "splits_on_demand",
                                                  [USABLE_CORES] = "usable_cores",
                                                  "outcome"};

static bool is_detail(column which) { return which >= FIRST_DETAIL && which < USABLE_CORES; }

static const char *name_of(column which) {
  return is_detail(which) ? graph_detail_names[which - FIRST_DETAIL] : column_names[which];
}

/* A spreadsheet takes text that starts with one of the first four for a formula, unless the last comes before it. */
static const char guarded_starts[] = "=+-@'";

static const char failed_prefix[] = "failed: ";
static const char not_applied_prefix[] = "not applied: ";

const char *setting_describe(const setting *given) {
  const char *const workers =
      text("%s%s", text_count(given->workers, "worker"), given->is_profiled ? ", profiled" : "");
  if (given->threshold[0] == '\0') return workers;
  return text("%s=%" PRIu64 " on %s", given->threshold, given->value, workers);
}

void sweep_file_add_header(GString *csv) {
  for (column i = 0; i < COLUMNS; i++) g_string_append_printf(csv, "%s%c", name_of(i), i < OUTCOME ? ',' : '\n');
}

static void add_text(GString *csv, const char *raw) {
  const char *const shown = text_printable(raw);
  const char *const cell = strspn(text_trimmed(shown), guarded_starts) > 0 ? text("'%s", shown) : shown;
  const size_t size = csv_write(NULL, 0, cell, strlen(cell));
  g_string_append_c(csv, ',');
  g_string_set_size(csv, csv->len + size);
  csv_write(csv->str + csv->len - size, size, cell, strlen(cell));
}

static void add_number(GString *csv, bool is_known, uint64_t number) {
  g_string_append_c(csv, ',');
  if (is_known) g_string_append_printf(csv, "%" PRIu64, number);
}

void sweep_file_add_row(GString *csv, const sweep_results *results, const measurement *run) {
  const setting *const given = &run->given;
  g_string_append_printf(csv, "%d", SWEEP_VERSION);
  add_text(csv, results->command);
  add_text(csv, given->threshold);
  add_number(csv, given->threshold[0] != '\0', given->default_value);
  add_number(csv, given->threshold[0] != '\0', given->value);
  add_number(csv, true, given->workers);
  add_text(csv, given->is_profiled ? "profiled" : "timed");
  add_number(csv, run->failure == NULL && !given->is_profiled, run->time_ns);
  const task_graph *const graph = &run->graph;
  const uint64_t figures[] = {graph->work_ns,  graph->span_ns,   graph->span_spawns,
                              graph->steal_ns, graph->wakeup_ns, graph->splits_on_demand};
  for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
    add_number(csv, run->failure == NULL && given->is_profiled, figures[i]);
  }
  for (size_t i = 0; i < GRAPH_DETAILS; i++) {
    add_number(csv, run->failure == NULL && given->is_profiled, graph->details[i]);
  }
  add_number(csv, true, results->usable_cores);
  const char *const prefix = run->is_not_applied ? not_applied_prefix : failed_prefix;
  add_text(csv, run->failure != NULL ? text("%s%s", prefix, run->failure) : "ok");
  g_string_append_c(csv, '\n');
}

typedef struct reader {
  sweep_results *results;
  GPtrArray *cells;       /* Of the row in hand, and freed with it. */
  size_t row;             /* Counts from 1. */
  size_t places[COLUMNS]; /* Where the header put each column. */
  bool has_header;
  const char *problem; /* The first. */
} reader;

static void reject(reader *in, const char *problem) {
  if (in->problem == NULL) in->problem = text("row %zu: %s", in->row, problem);
}

static const char *cell_of(const reader *in, column which) {
  return in->places[which] < in->cells->len ? in->cells->pdata[in->places[which]] : "";
}

static const char *read_text(const reader *in, column which) {
  const char *const cell = cell_of(in, which);
  return text_kept(cell[0] == '\'' && strspn(text_trimmed(cell + 1), guarded_starts) > 0 ? cell + 1 : cell);
}

/* A spreadsheet may save 1200 as 1200.0, 1200,00 or 1.2E+03. Whether 12.000 is 12 or 12000 is unclear. */
static bool parse_resaved(const char *cell, uint64_t *number) {
  static const char pattern[] = "^(?!\\d{1,3}[.,]000$)\\d+([.,]0+|([.,]\\d+)?[eE]\\+?\\d{1,2})$";
  if (!g_regex_match_simple(pattern, cell, G_REGEX_RAW, 0)) return false;
  g_autofree char *digits = g_strdelimit(g_strdup(cell), ",", '.');
  const double real = round(g_ascii_strtod(digits, NULL));
  *number = real < 0x1p64 ? (uint64_t)real : UINT64_MAX;
  return true;
}

static uint64_t read_number(reader *in, column which) {
  const char *const cell = cell_of(in, which);
  uint64_t number = 0;
  if (parse_whole(cell, &number) || parse_resaved(cell, &number)) return number;
  reject(in, text("%s is '%s', but must be a whole number, with no thousands separators", name_of(which), cell));
  return 0;
}

static bool names_column(const char *cell, column which) {
  if (strlen(cell) != strlen(name_of(which))) return false;
  g_autofree char *name = g_strdelimit(g_strdup(cell), " -", '_');
  return g_ascii_strcasecmp(name, name_of(which)) == 0;
}

/* The place of the column's name in the row in hand, or its length. */
static size_t find_name(const reader *in, column which) {
  size_t place = 0;
  while (place < in->cells->len && !names_column(in->cells->pdata[place], which)) place++;
  return place;
}

static void read_header(reader *in) {
  in->has_header = true;
  for (column which = 0; which < COLUMNS; which++) {
    const size_t place = find_name(in, which);
    in->places[which] = place < in->cells->len ? place : SIZE_MAX;
  }
}

/* The version comes first, since a newer file may have other columns. */
static void check_layout(reader *in) {
  const uint64_t version = read_number(in, VERSION);
  if (version == 0) reject(in, "there is no version 0");
  if (version > SWEEP_VERSION) {
    reject(in, text("the sweep has version %" PRIu64 ", and this filch-lab reads up to %d; use a newer one", version,
                    SWEEP_VERSION));
  }
  for (column which = 0; which < COLUMNS; which++) {
    if (in->places[which] == SIZE_MAX && !is_detail(which)) {
      reject(in, text("the column %s is missing", name_of(which)));
    }
  }
}

/* What follows the prefix, or null if the cell lacks it. */
static const char *after(const char *prefix, const char *cell) {
  return g_ascii_strncasecmp(cell, prefix, strlen(prefix)) == 0 ? text_kept(cell + strlen(prefix)) : NULL;
}

static measurement read_outcome(reader *in) {
  const char *const outcome = cell_of(in, OUTCOME);
  const char *const mismatch = after(not_applied_prefix, outcome);
  const char *const failure = mismatch != NULL ? mismatch : after(failed_prefix, outcome);
  if (failure != NULL) return (measurement){.failure = failure, .is_not_applied = mismatch != NULL};
  if (outcome[0] == '\0') {
    reject(in, "it has no outcome, as if truncated; delete the row to read the rest");
  } else if (g_ascii_strcasecmp(outcome, "ok") != 0) {
    reject(in, text("outcome is '%s', but must be 'ok', or 'failed: ' or 'not applied: ' and a reason", outcome));
  }
  return (measurement){0};
}

static setting read_setting(reader *in) {
  setting given = {.threshold = read_text(in, THRESHOLD), .workers = read_number(in, WORKERS)};
  if (given.threshold[0] != '\0') {
    given.default_value = read_number(in, DEFAULT);
    given.value = read_number(in, VALUE);
  }
  if (given.workers < 1 || given.workers > FILCH_MAX_WORKERS) {
    reject(in, text("workers is %" PRIu64 ", but must be from 1 to %d", given.workers, FILCH_MAX_WORKERS));
  }
  const char *const run = cell_of(in, RUN);
  given.is_profiled = g_ascii_strcasecmp(run, "profiled") == 0;
  if (!given.is_profiled && g_ascii_strcasecmp(run, "timed") != 0) {
    reject(in, text("run is '%s', but must be 'timed' or 'profiled'", run));
  }
  return given;
}

static void read_measurement(reader *in) {
  check_layout(in);
  measurement run = read_outcome(in);
  run.given = read_setting(in);
  if (run.failure == NULL && run.given.is_profiled) {
    run.graph.work_ns = read_number(in, WORK);
    run.graph.span_ns = read_number(in, SPAN);
    run.graph.span_spawns = read_number(in, SPAN_SPAWNS);
    run.graph.steal_ns = read_number(in, STEAL);
    run.graph.wakeup_ns = read_number(in, WAKEUP);
    run.graph.splits_on_demand = read_number(in, ON_DEMAND) != 0;
    for (column which = FIRST_DETAIL; is_detail(which); which++) {
      if (cell_of(in, which)[0] != '\0') run.graph.details[which - FIRST_DETAIL] = read_number(in, which);
    }
  } else if (run.failure == NULL) {
    run.time_ns = read_number(in, TIME);
    if (run.time_ns == 0) reject(in, "time_ns is 0");
  }
  const uint64_t cores = read_number(in, USABLE_CORES);
  if (cores == 0) reject(in, "usable_cores is 0");
  if (in->results->usable_cores == 0 || cores < in->results->usable_cores) in->results->usable_cores = cores;
  const char *const command = read_text(in, COMMAND);
  if (in->results->command == NULL) in->results->command = command;
  if (g_ascii_strcasecmp(command, in->results->command) != 0) {
    reject(in, text("it is from another command, '%s'; keep each in a file of its own", command));
  }
  g_array_append_val(in->results->measurements, run);
}

static void take_cell(void *cell, size_t length, void *context) {
  (void)length;
  const reader *const in = context;
  g_ptr_array_add(in->cells, g_strstrip(g_strdup(cell)));
}

/* Rows before the header, and those with none of a measurement's cells, are somebody's titles and notes. */
static void take_row(int terminator, void *context) {
  (void)terminator;
  reader *const in = context;
  in->row++;
  if (find_name(in, VERSION) < in->cells->len) {
    read_header(in);
  } else if (in->has_header && in->problem == NULL) {
    uint64_t version = 0;
    const bool is_note = cell_of(in, RUN)[0] == '\0' && cell_of(in, OUTCOME)[0] == '\0';
    if (!is_note || parse_whole(cell_of(in, VERSION), &version)) read_measurement(in);
  }
  g_ptr_array_set_size(in->cells, 0);
}

static int ends_row(unsigned char byte) { return byte == '\n'; }

const char *sweep_file_parse(const GString *content, sweep_results *results) {
  /* With one kind of line end, rows get the numbers that a spreadsheet shows. */
  g_autoptr(GString) lines = g_string_new(content->str);
  const bool has_line_feeds = strchr(lines->str, '\n') != NULL;
  g_strdelimit(lines->str, "\r", has_line_feeds ? ' ' : '\n');

  reader in = {.results = results, .cells = g_ptr_array_new_with_free_func(g_free)};
  for (const char *delimiter = ",;\t|"; *delimiter != '\0' && !in.has_header && in.problem == NULL; delimiter++) {
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)*delimiter);
    csv_set_term_func(&parser, ends_row);
    csv_set_blk_size(&parser, lines->len + 1);
    in.row = 0;
    csv_parse(&parser, lines->str, lines->len, take_cell, take_row, &in);
    if (csv_error(&parser) != CSV_SUCCESS) in.problem = text_no_memory; /* Unless it is strict, it has no other. */
    csv_fini(&parser, take_cell, take_row, &in);
    csv_free(&parser);
  }
  g_ptr_array_unref(in.cells);
  if (in.problem != NULL) return in.problem;
  if (!in.has_header) return "it is neither a filch profile nor a sweep's CSV, which has a filch_sweep_version column";
  return results->measurements->len == 0 ? "the sweep has no measurements" : NULL;
}
