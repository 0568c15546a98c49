#include "runtime/observe/threshold.h"

#include <errno.h>
#include <filch/threshold.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/lifecycle/environment.h"
#include "runtime/platform/errno_guard.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/program.h"

static const char variable[] = "FILCH_THRESHOLDS";
static const char spaces[] = " \t\r\n";

static filch_lock lock; /* Guards the rest. */
static filch_named_threshold *declared, *overrides;
static bool has_read_overrides, is_forked_child;

typedef struct text {
  const char *start;
  size_t length;
} text;

static text trimmed(const char *start, size_t length) {
  for (; length > 0 && strchr(spaces, *start) != NULL; length--) start++;
  while (length > 0 && strchr(spaces, start[length - 1]) != NULL) length--;
  return (text){start, length};
}

/* strncasecmp follows the locale, in some of which "I" is not a capital "i". */
static int fold_case(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

static bool starts_with(const char *whole, text part) {
  size_t same = 0;
  while (same < part.length && fold_case(whole[same]) == fold_case(part.start[same])) same++;
  return same == part.length;
}

static bool contains(const char *whole, const char *part) {
  while (*whole != '\0' && !starts_with(whole, (text){part, strlen(part)})) whole++;
  return *whole != '\0';
}

static const filch_named_threshold *find(const filch_named_threshold *list, text name) {
  while (list != NULL && !(starts_with(list->name, name) && list->name[name.length] == '\0')) list = list->next;
  return list;
}

static void add(filch_named_threshold **list, text name, size_t default_value, size_t value) {
  filch_named_threshold *const named = calloc(1, sizeof *named + name.length + 1);
  if (named == NULL) return;
  named->next = *list;
  named->default_value = default_value;
  named->value = value;
  memcpy(named->name, name.start, name.length);
  *list = named;
}

/* A name may hold an equals sign, so the value follows the last one. */
static bool read_override(text item) {
  const char *sign = item.start + item.length - 1;
  while (sign > item.start && *sign != '=') sign--;
  const text name = trimmed(item.start, (size_t)(sign - item.start));
  const text digits = trimmed(sign + 1, item.length - (size_t)(sign + 1 - item.start));
  if (name.length == 0 || digits.length == 0 || strspn(digits.start, "0123456789") != digits.length) return false;
  errno = 0;
  const unsigned long long value = strtoull(digits.start, NULL, 10);
  if (errno != 0 || value > SIZE_MAX) return false;
  add(&overrides, name, 0, (size_t)value);
  return true;
}

static void read_overrides(void) {
  if (has_read_overrides) return;
  has_read_overrides = true;
  for (const char *rest = filch_program_variable(variable); rest != NULL && *rest != '\0';) {
    const size_t length = strcspn(rest, ",");
    const text item = trimmed(rest, length);
    if (item.length > 0 && !read_override(item)) {
      filch_warn_of_variable(variable, item.start, item.length, "expected a name, an equals sign and a whole number");
    }
    rest += length + (rest[length] != '\0');
  }
}

/* The variable's items are split at commas, so a name that has a comma can never be matched. */
static void warn_if_split(const char *spelling) {
  const char *const items = filch_program_variable(variable);
  if (items == NULL || strchr(spelling, ',') == NULL || !contains(items, spelling)) return;
  filch_warn_of_variable(variable, spelling, strlen(spelling),
                         "a threshold whose name has a comma cannot be overridden");
}

size_t filch_threshold(const char *name, size_t default_value) {
  if (name == NULL) return default_value;
  const text own = trimmed(name, strlen(name));
  const filch_errno_guard guard = filch_errno_guard_begin();
  filch_lock_acquire(&lock);
  read_overrides();
  const filch_named_threshold *const override = find(overrides, own);
  const size_t value = override != NULL ? override->value : default_value;
  if (find(declared, own) == NULL) {
    add(&declared, own, default_value, value);
    warn_if_split(name);
  }
  filch_lock_release(&lock);
  filch_errno_guard_end(guard);
  return value;
}

const filch_named_threshold *filch_declared_thresholds(void) {
  filch_lock_acquire(&lock);
  const filch_named_threshold *const newest = declared;
  filch_lock_release(&lock);
  return newest;
}

static void free_list(filch_named_threshold **list) {
  while (*list != NULL) {
    filch_named_threshold *const first = *list;
    *list = first->next;
    free(first);
  }
}

void filch_thresholds_unload(void) {
  filch_lock_acquire(&lock);
  if (!is_forked_child) read_overrides();
  for (const filch_named_threshold *named = overrides; named != NULL && !is_forked_child; named = named->next) {
    const text name = {named->name, strlen(named->name)};
    if (find(declared, name) != NULL) continue;
    filch_warn_of_variable(variable, name.start, name.length, "the program declared no threshold of that name");
  }
  free_list(&overrides);
  free_list(&declared);
  has_read_overrides = false;
  filch_lock_release(&lock);
}

void filch_thresholds_after_fork(void) {
  atomic_store_explicit(&lock.word, 0, memory_order_relaxed);
  is_forked_child = true;
}
