#include "perf/driver/contest.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "perf/driver/process.h"

enum { TUNING_ROUNDS = 3 };

/* An entry's process, and that of its rival. */
typedef process team[2];

static void add_entry(contest *result, const char *label, const options *chosen) {
  const bench_case *const definition = result->definition;
  if (result->entry_count == MAX_ENTRIES) errx(EXIT_FAILURE, "%s has too many entries", definition->name);
  entry *const entered = &result->entries[result->entry_count++];
  entry_init(entered, label, definition->kernel != NULL ? definition->kernel : definition->name,
             result->reduced ? definition->quick_size : definition->size);
  if (!options_select_contender(chosen, entered->contender->name)) entered->state = ENTRY_SKIPPED;
}

static void add_sweep(contest *result, const char *name, int name_length, const options *chosen) {
  for (const uint32_t *workers = chosen->workers; *workers != 0; workers++) {
    char label[LABEL_SIZE];
    snprintf(label, sizeof label, "%.*s/%u", name_length, name, *workers);
    add_entry(result, label, chosen);
  }
}

static void enter(contest *result, const bench_case *definition, const options *chosen) {
  result->definition = definition;
  result->reduced = chosen->quick && definition->quick_size != 0;
  result->entry_count = 0;
  for (size_t i = 0; i < MAX_ENTRIES && definition->entries[i] != NULL; i++) {
    const char *const label = definition->entries[i];
    const char *const sweep = strstr(label, "/n");
    if (sweep != NULL) {
      add_sweep(result, label, (int)(sweep - label), chosen);
    } else {
      add_entry(result, label, chosen);
    }
  }
}

/* With a rival, the figure is the mean of the two. */
static bool take_turn(entry *player, team own, uint32_t timeout_s, double *figure) {
  const size_t count = player->has_rival ? 2 : 1;
  for (size_t i = 0; i < count; i++) {
    if (own[i].id == 0) own[i] = process_start(player, NULL, timeout_s);
  }
  for (size_t i = 0; i < count; i++) process_begin_turn(&own[i]);
  *figure = 0;
  for (size_t i = 0; i < count; i++) {
    double part = 0;
    if (process_end_turn(&own[i], &part)) *figure += part / (double)count;
  }
  return player->state == ENTRY_SOUND;
}

static void dismiss(team own) {
  process_finish(&own[0]);
  process_finish(&own[1]);
}

/* These turns are not among the measured ones, so a lucky one cannot flatter its entry. */
static void tune(entry *player, team own, const uint32_t *thresholds, const options *chosen) {
  double best_figure = INFINITY;
  uint32_t best = 0;
  for (uint32_t round = 0; round < (chosen->quick ? 1 : TUNING_ROUNDS); round++) {
    for (size_t i = 0; i < MAX_THRESHOLDS; i++) {
      double figure = 0;
      player->threshold = thresholds[i];
      if (!take_turn(player, own, chosen->timeout_s, &figure)) return;
      if (figure < best_figure) {
        best_figure = figure;
        best = thresholds[i];
      }
      if (thresholds[i] == 0) break;
    }
  }
  player->threshold = best;
}

/* Each round starts one entry later, so that none always goes first. */
static void run_round(contest *result, team *teams, uint32_t round, bool recorded, uint32_t timeout_s) {
  for (size_t turn = 0; turn < result->entry_count; turn++) {
    const size_t index = (round + turn) % result->entry_count;
    entry *const player = &result->entries[index];
    if (player->state != ENTRY_SOUND) continue;
    double figure = 0;
    if (take_turn(player, teams[index], timeout_s, &figure) && recorded) player->figures[player->rounds++] = figure;
    if (result->definition->fresh_process) dismiss(teams[index]);
  }
}

void contest_run(contest *result, const bench_case *definition, const options *chosen) {
  enter(result, definition, chosen);
  team teams[MAX_ENTRIES] = {0};
  for (size_t i = 0; i < result->entry_count; i++) {
    entry *const player = &result->entries[i];
    if (player->is_tuned && player->state == ENTRY_SOUND) tune(player, teams[i], definition->thresholds, chosen);
  }
  /* An extra first round takes the page faults and the growth of each runtime's pools. */
  if (!chosen->quick) run_round(result, teams, 0, false, chosen->timeout_s);
  for (uint32_t round = 0; round < chosen->rounds; round++) run_round(result, teams, round, true, chosen->timeout_s);
  for (size_t i = 0; i < result->entry_count; i++) dismiss(teams[i]);
}

const entry *contest_find(const contest *result, const char *label) {
  for (size_t i = 0; i < result->entry_count; i++) {
    const entry *const found = &result->entries[i];
    if (strcmp(found->label, label) == 0) return found->state == ENTRY_SOUND ? found : NULL;
  }
  errx(EXIT_FAILURE, "the case %s has no entry %s", result->definition->name, label);
}
