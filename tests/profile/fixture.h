/* Recordings whose figures do not depend on the machine: work only moves its own thread's clock. */
#ifndef FILCH_TESTS_PROFILE_FIXTURE_H
#define FILCH_TESTS_PROFILE_FIXTURE_H

#include <filch/filch.h>
#include <json.h>

/* A unit is 100 s, so the time that really passes is lost in it. */
void work_for(int64_t units);

/* For graphs whose steps are as short as interrupts. From now on the clock moves only when a thread works, so use one
 * worker. */
void stop_real_time(void);
void work_for_ns(int64_t ns);

void leave_cpu_for(int64_t units, bool is_blocked);

/* Rounds a time to units. */
int64_t units_at(json_object *object, const char *key);

/* A path that the test may write to, until it ends. */
const char *scratch_path(void);

json_object *read_scratch(void);

/* Profiles the function in a new runtime. */
json_object *profile_on_workers(size_t workers, filch_function function, void *context);

int64_t number_at(json_object *object, const char *key);

/* The list's first item with this name, or null. */
json_object *find_named(json_object *parent, const char *list, const char *name);

#endif
