#include "perf/driver/verdict.h"

#include <stdio.h>

#include "perf/driver/statistics.h"

const char *outcome_name(outcome named) {
  static const char *const names[OUTCOME_COUNT] = {[MET] = "met", [MISSED] = "MISSED", [NOT_JUDGED] = "not judged"};
  return names[named];
}

static void judge_figure(verdict *given, const contest *result, const target *goal) {
  given->outcome = summarise(given->subject).median <= goal->bound ? MET : MISSED;
  if (result->reduced) given->outcome = NOT_JUDGED;
  snprintf(given->text, sizeof given->text, "target at most %g %s%s", goal->bound, result->definition->unit,
           result->reduced ? " at full size" : "");
}

static void judge_slowdown(verdict *given, const entry *reference, const target *goal) {
  const double ratio = median_ratio(given->subject, reference);
  const double limit = goal->bound + goal->allowance / summarise(reference).median;
  given->outcome = ratio <= limit ? MET : MISSED;
  if (goal->allowance == 0) {
    snprintf(given->text, sizeof given->text, "%.3fx %s, target at most %gx", ratio, reference->label, limit);
  } else {
    snprintf(given->text, sizeof given->text, "%.3fx %s, target at most %gx + %g = %.3fx", ratio, reference->label,
             goal->bound, goal->allowance, limit);
  }
}

static void judge_speed_up(verdict *given, const entry *reference, const target *goal) {
  const double ratio = median_ratio(reference, given->subject);
  given->outcome = ratio >= goal->bound ? MET : MISSED;
  snprintf(given->text, sizeof given->text, "%.3fx as fast as %s, target at least %gx", ratio, reference->label,
           goal->bound);
}

static void judge_ratio(verdict *given, const contest *result, const target *goal) {
  const entry *best = NULL;
  const char *absent = NULL;
  for (size_t i = 0; i < MAX_REFERENCES && goal->references[i] != NULL; i++) {
    const entry *const reference = contest_find(result, goal->references[i]);
    if (reference == NULL) {
      absent = goal->references[i];
    } else if (best == NULL || summarise(reference).median < summarise(best).median) {
      best = reference;
    }
  }
  if (best != NULL) (goal->kind == WITHIN_TIMES ? judge_slowdown : judge_speed_up)(given, best, goal);
  /* The absent one might have been the best, so only a miss is certain. */
  if (absent != NULL && given->outcome != MISSED) {
    given->outcome = NOT_JUDGED;
    snprintf(given->text, sizeof given->text, "the target needs %s", absent);
  }
}

verdicts judge(const contest *result) {
  verdicts all = {0};
  for (size_t i = 0; i < MAX_TARGETS && result->definition->targets[i].subject != NULL; i++) {
    const target *const goal = &result->definition->targets[i];
    const entry *const subject = contest_find(result, goal->subject);
    if (subject == NULL) continue;
    verdict *const given = &all.each[all.count++];
    *given = (verdict){.subject = subject, .outcome = NOT_JUDGED};
    (goal->kind == AT_MOST ? judge_figure : judge_ratio)(given, result, goal);
  }
  return all;
}
