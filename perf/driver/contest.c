#include "perf/driver/contest.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "perf/driver/process.h"

static void enter(contest *result, const bench_case *definition, const options *chosen) {
  result->definition = definition;
  result->reduced = chosen->quick && definition->quick_size != 0;
  const uint64_t size = result->reduced ? definition->quick_size : definition->size;
  const char *const kernel = definition->kernel != NULL ? definition->kernel : definition->name;
  size_t count = 0;
  for (; count < MAX_ENTRIES && definition->entries[count] != NULL; count++) {
    entry *const entered = &result->entries[count];
    entry_init(entered, definition->entries[count], kernel, size);
    if (!options_select_contender(chosen, entered->contender->name)) entered->state = ENTRY_SKIPPED;
  }
  result->entry_count = count;
}

/* Each round starts one entry later, so that none always goes first. */
static void run_round(contest *result, process *processes, uint32_t round, bool recorded, uint32_t timeout_s) {
  for (size_t turn = 0; turn < result->entry_count; turn++) {
    const size_t index = (round + turn) % result->entry_count;
    entry *const player = &result->entries[index];
    if (player->state != ENTRY_SOUND) continue;
    if (processes[index].id == 0) processes[index] = process_start(player, NULL, timeout_s);
    double figure;
    if (process_take_turn(&processes[index], &figure) && recorded) player->figures[player->rounds++] = figure;
    if (result->definition->fresh_process) process_finish(&processes[index]);
  }
}

void contest_run(contest *result, const bench_case *definition, const options *chosen) {
  enter(result, definition, chosen);
  process processes[MAX_ENTRIES] = {0};
  /* An extra first round takes the page faults and the growth of each runtime's pools. */
  if (!chosen->quick) run_round(result, processes, 0, false, chosen->timeout_s);
  for (uint32_t round = 0; round < chosen->rounds; round++)
    run_round(result, processes, round, true, chosen->timeout_s);
  for (size_t i = 0; i < result->entry_count; i++) process_finish(&processes[i]);
}

const entry *contest_find(const contest *result, const char *label) {
  for (size_t i = 0; i < result->entry_count; i++) {
    const entry *const found = &result->entries[i];
    if (strcmp(found->label, label) == 0) return found->state == ENTRY_SOUND ? found : NULL;
  }
  errx(EXIT_FAILURE, "the case %s has no entry %s", result->definition->name, label);
}
