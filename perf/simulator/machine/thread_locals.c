#include "perf/simulator/machine/thread_locals.h"

#include <asm/hwcap2.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "perf/simulator/machine/address_space.h"
#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/wrap.h"

DECLARE_REAL(pthread_create);
DECLARE_REAL(sem_init);
DECLARE_REAL(sem_post);
DECLARE_REAL(sem_wait);

enum { MODEL_STACK_SIZE = 64 << 20, DESCRIPTOR_ROOM = 2 * SIM_PAGE_SIZE, STAGGER = 256 };

/* glibc puts a thread's descriptor at the top of its stack, and the thread-locals just below. */
static struct {
  uintptr_t lowest, thread_pointer, top;
  uintptr_t *words;
  sem_t is_taken;
} template;

static void *copy_own_storage(void *unused) {
  template.lowest = (uintptr_t)__builtin_frame_address(0);
  template.thread_pointer = (uintptr_t)pthread_self();
  memcpy(template.words, (void *)template.lowest, template.top - template.lowest);
  REAL(sem_post)(&template.is_taken);
  return unused;
}

void sim_locals_take_template(void) {
  if ((getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) == 0) {
    sim_fail(SIM_EXIT_UNSUPPORTED, "this system does not allow the wrfsbase instruction, which needs Linux 5.9");
  }
  char *const stack = sim_space_map(MODEL_STACK_SIZE, PROT_READ | PROT_WRITE);
  template.words = sim_space_map(MODEL_STACK_SIZE, PROT_READ | PROT_WRITE);
  template.top = (uintptr_t)stack + MODEL_STACK_SIZE;
  REAL(sem_init)(&template.is_taken, 0, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, MODEL_STACK_SIZE);
  /* The model is never joined, since that would free its table of modules, which the copies share. */
  pthread_t model;
  if (REAL(pthread_create)(&model, &attributes, copy_own_storage, NULL) != 0) {
    sim_fail(SIM_EXIT_UNSUPPORTED, "cannot start a thread, or the program has over 64 MiB of thread-locals");
  }
  while (REAL(sem_wait)(&template.is_taken) != 0) continue;
  pthread_attr_destroy(&attributes);
}

/* The sizes are rounded far up, so that addresses do not follow small differences between hosts' C libraries. The
 * stagger spreads the threads over the sets of the host's cache. */
uintptr_t sim_locals_allocate(void) {
  static size_t allocated;
  const size_t below = ((template.thread_pointer - template.lowest) | 0xffff) + 1;
  char *const block = sim_space_map(below + DESCRIPTOR_ROOM, PROT_READ | PROT_WRITE);
  if (block == NULL) sim_fail(SIM_EXIT_UNSUPPORTED, "out of memory for thread-locals");
  return (uintptr_t)block + below + allocated++ * STAGGER % SIM_PAGE_SIZE;
}

/* Pointers into the template, such as the descriptor's to itself, move with the copy. */
void sim_locals_reset(uintptr_t thread_pointer) {
  const uintptr_t shift = thread_pointer - template.thread_pointer;
  uintptr_t *const copy = (uintptr_t *)(template.lowest + shift);
  for (size_t i = 0; i < (template.top - template.lowest) / sizeof *copy; i++) {
    const uintptr_t word = template.words[i];
    copy[i] = word >= template.lowest && word < template.top ? word + shift : word;
  }
}
