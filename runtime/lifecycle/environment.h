#ifndef FILCH_LIFECYCLE_ENVIRONMENT_H
#define FILCH_LIFECYCLE_ENVIRONMENT_H

#include <filch/runtime.h>

/* A valid config for the default runtime. Each unusable FILCH_ variable gets a one-line warning, and its default. */
filch_runtime_config filch_config_from_environment(void);

/* One line, whatever the text holds. */
void filch_warn_of_variable(const char *name, const char *text, size_t length, const char *reason);

#endif
