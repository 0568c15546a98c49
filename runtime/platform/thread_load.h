/* What another thread of this process is doing. The thread must be alive. */
#ifndef FILCH_PLATFORM_THREAD_LOAD_H
#define FILCH_PLATFORM_THREAD_LOAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

int64_t filch_read_cpu_ns(pthread_t thread);

/* Whether it has a CPU or waits for one. False if the kernel does not tell. */
bool filch_read_is_runnable(int32_t thread_id);

#endif
