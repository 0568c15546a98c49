#include "perf/lab/profile.h"

#include <errno.h>
#include <json.h>
#include <stdlib.h>

/* Each reader notes the first problem and goes on, with a harmless value. */

static void note(const char **problem, const char *key, const char *wanted) {
  if (*problem == NULL) *problem = text("the profile is damaged: \"%s\" is missing, or is not %s", key, wanted);
}

static uint64_t as_number(json_object *value, const char *key, const char **problem) {
  if (json_object_is_type(value, json_type_int) && json_object_get_int64(value) >= 0) {
    return json_object_get_uint64(value);
  }
  /* Tools such as jq write large numbers with an exponent. */
  const double real = json_object_is_type(value, json_type_double) ? json_object_get_double(value) : -1;
  if (real >= 0 && real <= 0x1p64) return real < 0x1p64 ? (uint64_t)real : UINT64_MAX;
  note(problem, key, "a number from 0 up");
  return 0;
}

static uint64_t read_number(json_object *object, const char *key, const char **problem) {
  return as_number(json_object_object_get(object, key), key, problem);
}

static bool read_flag(json_object *object, const char *key, const char **problem) {
  json_object *const value = json_object_object_get(object, key);
  if (!json_object_is_type(value, json_type_boolean)) note(problem, key, "true or false");
  return json_object_get_boolean(value);
}

static const char *read_text(json_object *object, const char *key, const char **problem) {
  json_object *const value = json_object_object_get(object, key);
  if (json_object_is_type(value, json_type_string)) return text_kept(json_object_get_string(value));
  note(problem, key, "text");
  return "";
}

static json_object *read_list(json_object *object, const char *key, size_t *length, const char **problem) {
  json_object *const list = json_object_object_get(object, key);
  const bool is_list = json_object_is_type(list, json_type_array);
  if (!is_list) note(problem, key, "a list");
  *length = is_list && *problem == NULL ? json_object_array_length(list) : 0;
  return list;
}

static void read_bounds(json_object *root, profile *result, const char **problem) {
  static const char key[] = "histogram_bounds_ns";
  json_object *const list = read_list(root, key, &result->bound_count, problem);
  bool rises = result->bound_count > 0 && result->bound_count <= MAX_BOUNDS;
  for (size_t i = 0; rises && i < result->bound_count; i++) {
    result->bounds_ns[i] = as_number(json_object_array_get_idx(list, i), key, problem);
    rises = result->bounds_ns[i] > (i > 0 ? result->bounds_ns[i - 1] : 0);
  }
  if (!rises) note(problem, key, text("a rising list of 1 to %d numbers", MAX_BOUNDS));
}

static site read_site(json_object *object, size_t buckets, const char **problem) {
  site result = {.name = read_text(object, "name", problem)};
  result.kind = text_folded(read_text(object, "kind", problem));
  if (json_object_object_get(object, "automatic") != NULL) {
    result.sized_by = read_flag(object, "automatic", problem) ? SIZER_LIBRARY : SIZER_USER;
  }
  result.count = read_number(object, "count", problem);
  result.self_ns = read_number(object, "self_ns", problem);
  size_t length = 0;
  json_object *const list = read_list(object, "histogram", &length, problem);
  if (length != buckets) note(problem, "histogram", text("a list of %zu numbers", buckets));
  for (size_t i = 0; i < length && *problem == NULL; i++) {
    result.histogram[i] = as_number(json_object_array_get_idx(list, i), "histogram", problem);
  }
  return result;
}

static int most_work_first(const void *left, const void *right) {
  const site *const a = left;
  const site *const b = right;
  if (a->self_ns != b->self_ns) return a->self_ns > b->self_ns ? -1 : 1;
  return strcmp(a->name, b->name);
}

static void read_sites(json_object *root, profile *result, const char **problem) {
  json_object *const list = read_list(root, "sites", &result->site_count, problem);
  result->sites = g_new0(site, result->site_count + 1);
  for (size_t i = 0; i < result->site_count && *problem == NULL; i++) {
    result->sites[i] = read_site(json_object_array_get_idx(list, i), result->bound_count + 1, problem);
  }
  if (*problem == NULL) qsort(result->sites, result->site_count, sizeof(site), most_work_first);
}

static void read_workers(json_object *root, profile *result, const char **problem) {
  json_object *const list = read_list(root, "workers", &result->worker_count, problem);
  result->workers = g_new0(worker, result->worker_count);
  for (size_t i = 0; i < result->worker_count; i++) {
    json_object *const object = json_object_array_get_idx(list, i);
    result->workers[i].name = read_text(object, "name", problem);
    result->workers[i].working_ns = read_number(object, "working_ns", problem);
    result->workers[i].stealing_ns = read_number(object, "stealing_ns", problem);
    result->workers[i].asleep_ns = read_number(object, "asleep_ns", problem);
    result->workers[i].steals = read_number(object, "steals", problem);
  }
}

static void read_thresholds(json_object *root, profile *result, const char **problem) {
  json_object *const list = read_list(root, "thresholds", &result->threshold_count, problem);
  result->thresholds = g_new0(threshold, result->threshold_count);
  for (size_t i = 0; i < result->threshold_count; i++) {
    json_object *const object = json_object_array_get_idx(list, i);
    result->thresholds[i].name = read_text(object, "name", problem);
    result->thresholds[i].default_value = read_number(object, "default", problem);
    result->thresholds[i].value = read_number(object, "value", problem);
  }
}

static const char *read_root(json_object *root, profile *result) {
  const char *problem = NULL;
  if (json_object_object_get_ex(root, "traceEvents", NULL)) return "it is a trace, not a profile; Perfetto opens it";
  if (strcmp(read_text(root, "format", &problem), "filch-profile") != 0) {
    return "it is JSON, but not a filch profile: its \"format\" is not \"filch-profile\"";
  }
  const uint64_t version = read_number(root, "version", &problem);
  if (version > PROFILE_VERSION) {
    return text("the profile has version %" PRIu64 ", and this filch-lab reads up to %d; use a newer one", version,
                PROFILE_VERSION);
  }
  if (version == 0) note(&problem, "version", "a number from 1 up");

  result->program = read_text(root, "program", &problem);
  result->elapsed_ns = read_number(root, "elapsed_ns", &problem);
  result->graph.work_ns = read_number(root, "work_ns", &problem);
  result->graph.span_ns = read_number(root, "span_ns", &problem);
  result->graph.span_spawns = read_number(root, "span_spawns", &problem);
  result->graph.steal_ns = read_number(root, "steal_ns", &problem);
  result->graph.wakeup_ns = read_number(root, "wakeup_ns", &problem);
  result->graph.splits_on_demand = read_flag(root, "splits_on_demand", &problem);
  for (graph_detail which = 0; which < GRAPH_DETAILS; which++) {
    const char *const key = graph_detail_names[which];
    if (json_object_object_get(root, key) != NULL) result->graph.details[which] = read_number(root, key, &problem);
  }
  result->correction_ns = read_number(root, "correction_ns", &problem);
  read_bounds(root, result, &problem);
  read_sites(root, result, &problem);
  read_workers(root, result, &problem);
  read_thresholds(root, result, &problem);
  return problem;
}

const char *profile_parse(const GString *content, profile *result) {
  *result = (profile){0};
  json_tokener *const parser = json_tokener_new();
  if (parser == NULL) return text_no_memory;
  json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
  errno = 0;
  json_object *const root = json_tokener_parse_ex(parser, content->str, (int)content->len);
  const enum json_tokener_error error = json_tokener_get_error(parser);
  const char *problem = NULL;
  /* Before 0.17, json-c has no error for this. It gives up with "success", or drops a value. */
  if (errno == ENOMEM) {
    problem = text_no_memory;
  } else if (error == json_tokener_success) {
    problem = read_root(root, result);
  } else if (error == json_tokener_continue) {
    problem = text("it is truncated: the JSON stops short, after %s", text_count(content->len, "byte"));
  } else {
    problem = text("it is not valid JSON: %s, at byte %zu", json_tokener_error_desc(error),
                   json_tokener_get_parse_end(parser));
  }
  json_object_put(root);
  json_tokener_free(parser);
  return problem;
}

void profile_free(profile *recorded) {
  g_free(recorded->sites);
  g_free(recorded->workers);
  g_free(recorded->thresholds);
  *recorded = (profile){0};
}

bool is_same_threshold(const char *name, const char *other) {
  return g_ascii_strcasecmp(text_trimmed(name), text_trimmed(other)) == 0;
}

const threshold *profile_threshold(const profile *recorded, const char *name) {
  for (size_t i = 0; i < recorded->threshold_count; i++) {
    if (is_same_threshold(recorded->thresholds[i].name, name)) return &recorded->thresholds[i];
  }
  return NULL;
}
