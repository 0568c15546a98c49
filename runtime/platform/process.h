/* Callbacks for fork, and for the exit of threads that the library did not start. */
#ifndef FILCH_PLATFORM_PROCESS_H
#define FILCH_PLATFORM_PROCESS_H

#include <stdbool.h>

typedef struct filch_process_hooks {
  void (*after_fork_in_child)(void);
  void (*thread_exit)(void); /* On a watched thread, while its thread-local storage is still valid. */
} filch_process_hooks;

/* Installs the hooks, which must be static, on the first call from any thread. False if that failed. */
bool filch_process_install_hooks(const filch_process_hooks *hooks);

bool filch_process_is_main_thread(void);

/* Arranges for thread_exit to be called when this thread exits. False if there was no memory for that. */
bool filch_process_watch_thread(void);

/* Before the code is unloaded: thread_exit is not called again, and no more threads can be watched. */
void filch_process_unwatch_threads(void);

#endif
