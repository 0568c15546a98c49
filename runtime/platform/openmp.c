#include "runtime/platform/openmp.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/platform/initial_cpus.h"
#include "runtime/platform/module.h"
#include "runtime/platform/symbols.h"

/* Weak, so that filch needs no OpenMP. A static libgomp always brings the first three along. */
__attribute__((weak)) int omp_get_num_procs(void);
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *cpus);
__attribute__((weak)) int32_t __kmpc_global_num_threads(void *location); /* NOLINT(bugprone-reserved-identifier) */

typedef struct openmp {
  int (*count_given_cpus)(void);
  int (*count_cpus_of_place)(int place); /* 0 past the last place. */
  void (*list_cpus_of_place)(int place, int *cpus);
  int32_t (*count_threads)(void *location); /* Only libomp has it. */
} openmp;

static bool is_binding_asked_for(void) {
  static const char *const names[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (getenv(names[i]) != NULL) return true; /* NOLINT(concurrency-mt-unsafe): OpenMP reads them so too. */
  }
  return false;
}

/* False if there is no such place, or no memory. */
static bool add_place(const openmp *runtime, int place, filch_affinity *cpus) {
  const int count = runtime->count_cpus_of_place(place);
  int *const list = count > 0 ? calloc((size_t)count, sizeof *list) : NULL;
  if (list == NULL) return false;
  runtime->list_cpus_of_place(place, list);
  for (int i = 0; i < count; i++) CPU_SET_S((size_t)list[i], sizeof cpus->sets, cpus->sets);
  free(list);
  return true;
}

/* OpenMP tells how many CPUs it found, but not which. Its places may be fewer, or may even lie outside them. */
static bool find_given_cpus(const openmp *runtime, const filch_affinity *main_cpus, filch_affinity *given) {
  filch_affinity places = {0};
  if (!add_place(runtime, 0, &places) || !filch_affinity_equals(&places, main_cpus)) return false;
  const uint32_t count = (uint32_t)runtime->count_given_cpus();
  *given = *filch_initial_cpus();
  if (filch_affinity_count(given) == count) return true;

  /* The library was loaded after the binding. Unless a launcher bound the process, it has its parent's mask. */
  for (int place = 1; add_place(runtime, place, &places);) place++;
  filch_affinity_read(given, getppid());
  if (filch_affinity_count(given) == count && filch_affinity_includes(given, &places)) return true;
  *given = places;
  return filch_affinity_count(given) <= count;
}

/* libomp starts when it is first asked anything, and binds each thread that asks. */
static bool ask(const openmp *runtime, const filch_affinity *main_cpus, filch_affinity *given) {
  if (runtime->count_given_cpus == NULL || runtime->count_cpus_of_place == NULL || runtime->list_cpus_of_place == NULL)
    return false;
  if (runtime->count_threads != NULL && runtime->count_threads(NULL) == 0) return false;
  filch_affinity own_cpus;
  filch_affinity_read(&own_cpus, 0);
  const bool is_bound = find_given_cpus(runtime, main_cpus, given);
  (void)filch_affinity_apply(&own_cpus, pthread_self());
  return is_bound;
}

/* In a library, or with null in the program's own symbol table. */
static bool look_up(void *library, const char *name, void *function) {
  const uintptr_t address = library != NULL ? (uintptr_t)dlsym(library, name) : filch_program_function(name);
  memcpy(function, &address, sizeof address);
  return address != 0;
}

static bool look_up_and_ask(void *library, const filch_affinity *main_cpus, filch_affinity *given) {
  openmp runtime;
  if (!look_up(library, "omp_get_num_procs", (void *)&runtime.count_given_cpus)) return false;
  (void)look_up(library, "omp_get_place_num_procs", (void *)&runtime.count_cpus_of_place);
  (void)look_up(library, "omp_get_place_proc_ids", (void *)&runtime.list_cpus_of_place);
  (void)look_up(library, "__kmpc_global_num_threads", (void *)&runtime.count_threads);
  return ask(&runtime, main_cpus, given);
}

/* A program exports its static OpenMP only to the libraries that it was linked with. */
static bool ask_program(const filch_affinity *main_cpus, filch_affinity *given) {
  const bool may_be_plugin = filch_module_at((uintptr_t)filch_initial_cpus()).path != NULL;
  return may_be_plugin && omp_get_num_procs == NULL && look_up_and_ask(NULL, main_cpus, given);
}

/* A plugin's OpenMP is hidden from the weak references. */
static bool ask_library(const char *name, const filch_affinity *main_cpus, filch_affinity *given) {
  void *const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  const bool is_bound = library != NULL && look_up_and_ask(library, main_cpus, given);
  if (library != NULL) dlclose(library);
  (void)dlerror(); /* NOLINT(concurrency-mt-unsafe): leaves the host no error of ours. */
  return is_bound;
}

bool filch_openmp_find_given_cpus(const filch_affinity *main_cpus, filch_affinity *given) {
  static const char *const libraries[] = {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"};
  if (!is_binding_asked_for() || (long)filch_affinity_count(main_cpus) == sysconf(_SC_NPROCESSORS_ONLN)) return false;
  const openmp linked = {omp_get_num_procs, omp_get_place_num_procs, omp_get_place_proc_ids, __kmpc_global_num_threads};
  bool is_bound = ask(&linked, main_cpus, given);
  for (size_t i = 0; !is_bound && i < sizeof libraries / sizeof *libraries; i++) {
    is_bound = ask_library(libraries[i], main_cpus, given);
  }
  return is_bound || ask_program(main_cpus, given);
}
