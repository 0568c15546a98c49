#include "races/history.h"

span *filch_race_span_of(const span_list *list, strand past) {
  size_t low = 0;
  size_t high = list->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (list->spans[middle].end < past) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  span *const found = low < list->count ? &list->spans[low] : NULL;
  return found != NULL && found->start <= past && !found->is_synced ? found : NULL;
}

void filch_race_add_span(span_list *list, span added) {
  list->spans = with_room(list->spans, list->count, &list->capacity, sizeof added);
  list->spans[list->count++] = added;
}

provenance filch_race_provenance_of(const checker *self, strand past) {
  provenance result = {0};
  /* A group's task outlives whatever added it, so groups come first. A task may lie inside another group's task. */
  bool is_dependent = false;
  for (const open_group *group = self->groups; group != NULL; group = group->next) {
    const span *const task = filch_race_span_of(&group->tasks, past);
    if (task == NULL) continue;
    if (result.site == NULL) result.site = &task->site;
    result.unit += (uintptr_t)group * ((uintptr_t)group | 1);
    is_dependent |= task->site.kind == FORK_DEPENDENT_TASK;
  }
  if (is_dependent) result.unit = 0;
  if (result.site != NULL) return result;

  const span *const spawn = filch_race_span_of(&self->spawns, past);
  if (spawn != NULL) return (provenance){.site = &spawn->site, .unit = (uintptr_t)spawn};

  for (result.branch = self->branch; result.branch->start > past; result.branch = result.branch->outer) {
    const loop *const around = result.branch->loop;
    if (around != NULL && around->start <= past) {
      return (provenance){.site = &around->site, .loop = around, .unit = around->is_chained ? 0 : (uintptr_t)around};
    }
  }
  return result;
}
