#include "tests/platform/masks.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void read_masks(void *seen) {
  masks *own = seen;
  memset(own, 0, sizeof *own);
  sched_getaffinity(0, sizeof own->cpus.sets, own->cpus.sets);
  pthread_sigmask(SIG_BLOCK, NULL, &own->blocked);
}

bool same_cpus(const filch_affinity *a, const filch_affinity *b) {
  return CPU_EQUAL_S(sizeof a->sets, a->sets, b->sets);
}

bool same_masks(const masks *a, const masks *b) {
  for (int number = 1; number <= SIGRTMAX; number++) {
    if (sigismember(&a->blocked, number) != sigismember(&b->blocked, number)) return false;
  }
  return same_cpus(&a->cpus, &b->cpus);
}

filch_affinity only_cpu(int cpu) {
  filch_affinity cpus;
  CPU_ZERO_S(sizeof cpus.sets, cpus.sets);
  CPU_SET_S((size_t)cpu, sizeof cpus.sets, cpus.sets);
  return cpus;
}

int count_cpus(const filch_affinity *cpus) { return CPU_COUNT_S(sizeof cpus->sets, cpus->sets); }

uint32_t list_own_cpus(int *cpus, uint32_t most) {
  masks own;
  read_masks(&own);
  uint32_t count = 0;
  for (size_t cpu = 0; cpu < FILCH_MAX_CPUS && count < most; cpu++) {
    if (CPU_ISSET_S(cpu, sizeof own.cpus.sets, own.cpus.sets)) cpus[count++] = (int)cpu;
  }
  return count;
}

void require_two_cpus(int cpus[2]) {
  if (list_own_cpus(cpus, 2) < 2) cr_skip_test("needs two CPUs");
}

void narrow_to_cpu(int cpu) {
  const filch_affinity cpus = only_cpu(cpu);
  cr_assert_eq(sched_setaffinity(0, sizeof cpus.sets, cpus.sets), 0);
}

void block_signal(int signal_number) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal_number);
  cr_assert_eq(pthread_sigmask(SIG_BLOCK, &signals, NULL), 0);
}

filch_placement place(filch_placement_request request) {
  filch_placement placement;
  cr_assert_eq(filch_placement_create(&request, &placement), FILCH_OK);
  return placement;
}

filch_thread *start_on_seat(const filch_placement *placement, uint32_t seat, void (*function)(void *), void *argument) {
  const filch_thread_request request = {.placement = placement,
                                        .seat = seat,
                                        .number = seat,
                                        .stack_size = 1 << 20,
                                        .main = function,
                                        .argument = argument};
  filch_thread *thread = NULL;
  cr_assert_eq(filch_thread_start(&request, &thread), FILCH_OK);
  return thread;
}

void run_on_seat(const filch_placement *placement, uint32_t seat, void (*function)(void *), void *argument) {
  filch_thread_join(start_on_seat(placement, seat, function, argument));
}

void run_on_outside_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  cr_assert_eq(pthread_create(&thread, NULL, function, argument), 0);
  cr_assert_eq(pthread_join(thread, NULL), 0);
}

bool holds_in_child(bool (*check)(void *), void *argument) {
  const pid_t child = fork();
  if (child == 0) _exit(check(argument) ? 0 : 1);
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
