/* The default runtime of a process whose main thread libgomp has bound. The program runs itself under each setting.
 * With FILCH_LIBRARY, it loads filch as a plugin, and libgomp too unless it HOLDS_OPENMP. */
#include <dlfcn.h>
#include <filch/runtime.h>

#include "tests/support/child.h"
#include "tests/support/cpus.h"
#include "tests/support/environment.h"
#include "tests/support/sanitizer.h"

#include <string.h>

int omp_get_max_threads(void);

#ifdef FILCH_LIBRARY
enum { IS_LOADED_LATE = true };

static void describe(char *text, size_t size) {
#ifdef HOLDS_OPENMP
  REQUIRE(omp_get_max_threads() > 0);
#else
  REQUIRE(dlopen("libgomp.so.1", RTLD_NOW) != NULL);
#endif
  size_t (*describe_runtime)(const filch_runtime *, char *, size_t) = NULL;
  *(void **)&describe_runtime = dlsym(dlopen(FILCH_LIBRARY, RTLD_NOW), "filch_runtime_describe");
  REQUIRE(describe_runtime != NULL);
  (void)describe_runtime(NULL, text, size);
}
#else
enum { IS_LOADED_LATE = IS_SANITIZED };

static void describe(char *text, size_t size) {
  REQUIRE(omp_get_max_threads() > 0);
  (void)filch_runtime_describe(NULL, text, size);
}
#endif

typedef struct setting {
  const char *variable, *value;
  const char *launched_on, *expected; /* Digits, for the first and second CPU of the test. */
  const char *moves_itself_to;
} setting;

static int cpus[2];

static void take_cpus(const char *digits) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (; *digits != '\0'; digits++) CPU_SET((size_t)cpus[*digits - '0'], &mask);
  REQUIRE(sched_setaffinity(0, sizeof mask, &mask) == 0);
}

static void launch(void *argument) {
  const setting *const self = argument;
  char value[64] = "";
  for (const char *letter = self->value; *letter != '\0'; letter++) {
    const size_t length = strlen(value);
    const bool is_cpu = *letter == '0' || *letter == '1';
    snprintf(value + length, sizeof value - length, is_cpu ? "%d" : "%c", is_cpu ? cpus[*letter - '0'] : *letter);
  }
  set_variable(self->variable, value);
  char expected[64];
  snprintf(expected, sizeof expected, self->expected[1] == '\0' ? "usable: CPU %d," : "usable: CPUs %d%c%d,",
           cpus[self->expected[0] - '0'], cpus[1] == cpus[0] + 1 ? '-' : ',', cpus[1]);
  char own_cpu[16] = "";
  if (self->moves_itself_to != NULL) snprintf(own_cpu, sizeof own_cpu, "%d", cpus[self->moves_itself_to[0] - '0']);
  take_cpus(self->launched_on);
  execl("/proc/self/exe", "openmp", expected, own_cpu, NULL);
  _exit(1);
}

static int check(const char *expected, const char *own_cpu) {
  if (own_cpu[0] != '\0') keep_to_cpu((int)strtol(own_cpu, NULL, 10));
  char description[1024];
  describe(description, sizeof description);
  if (strstr(description, expected) != NULL) return 0;
  fprintf(stderr, "expected \"%s\" in:\n%s", expected, description);
  return 1;
}

int main(int count, char **arguments) {
  if (count == 3) return check(arguments[1], arguments[2]);
  cpus[0] = nth_own_cpu(0);
  cpus[1] = nth_own_cpu(1);
  if (cpus[1] < 0) return 0;
  take_cpus("01");
  use_default_workers("2");
  set_variable("FILCH_PIN", "off");
  setting settings[] = {{"OMP_PROC_BIND", "true", "01", "01", NULL},
                        {"OMP_PROC_BIND", "spread", "1", "1", NULL},
                        {"OMP_PROC_BIND", "true", "01", "1", "1"},
                        {"OMP_PROC_BIND", "false", "01", "0", "0"},
                        {"OMP_PLACES", "threads", "01", "01", NULL},
                        {"OMP_PLACES", "{1}", "01", "01", NULL},
                        {"OMP_PLACES", "{0},{1}", "1", "1", NULL},
                        {"GOMP_CPU_AFFINITY", "1 0", "01", "01", NULL},
                        {"GOMP_CPU_AFFINITY", "0 1", "0", "0", NULL},
                        /* Here libgomp leaves the launcher's mask, of which only an early look finds any trace. */
                        {"GOMP_CPU_AFFINITY", "0 1", "1", IS_LOADED_LATE ? "0" : "1", NULL}};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
    if (passes_in_child(launch, &settings[i])) continue;
    fprintf(stderr, "with %s=%s on %s\n", settings[i].variable, settings[i].value, settings[i].launched_on);
    return 1;
  }
  return 0;
}
