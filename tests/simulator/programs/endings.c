/* endings CASE ends, or fails to end, in that way. */
#include <filch/filch.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "perf/simulator/sim.h"

static sem_t wake_up;
static _Atomic bool is_ready, is_waiting;

static void *make_ready(void *unused) {
  sim_work(300000);
  atomic_store_explicit(&is_ready, true, memory_order_seq_cst);
  if (atomic_load_explicit(&is_waiting, memory_order_seq_cst)) sem_post(&wake_up);
  return unused;
}

/* It should look again after it has said that it waits. Only a stall between the two shows that. */
__attribute__((noinline)) static void wait_carelessly(void) {
  pthread_t other;
  sem_init(&wake_up, 0, 0);
  pthread_create(&other, NULL, make_ready, NULL);
  sim_work(300000);
  if (!atomic_load_explicit(&is_ready, memory_order_seq_cst)) {
    atomic_store_explicit(&is_waiting, true, memory_order_seq_cst);
    sem_wait(&wake_up);
  }
  pthread_join(other, NULL);
}

static void work(size_t begin, size_t end, void *unused) {
  (void)unused;
  sim_work(1000 * (int64_t)(end - begin));
}

static void *outlive_main(void *unused) {
  sim_sleep(5000000);
  puts("last");
  return unused;
}

int main(int count, char **arguments) {
  const char *const name = count > 1 ? arguments[1] : "";
  if (strcmp(name, "race") == 0) {
    wait_carelessly();
    return 0;
  }
  if (strcmp(name, "leave") == 0) {
    pthread_t other;
    pthread_create(&other, NULL, outlive_main, NULL);
    pthread_exit(NULL);
  }
  if (strcmp(name, "fork") == 0) return fork();
  while (strcmp(name, "sleep") == 0) usleep(1000);
  if (strcmp(name, "spin") == 0) {
    while (!atomic_load_explicit(&is_ready, memory_order_relaxed)) continue;
  }
  if (strcmp(name, "long") == 0) sim_work(300000000);
  if (strcmp(name, "freeze") == 0) {
    for (;;) continue;
  }
  filch_parallel_for(0, 100000, FILCH_AUTO_GRAIN, work, NULL);
  printf("%zu workers, '%s', %lld ns\n", filch_worker_count(), name, (long long)sim_now());
  return 7;
}
