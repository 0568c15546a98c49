#include <filch/deque.h>

/* The owner is the calling thread, so there is nothing to order. */
static bool no_other_thread(void) { return true; }

static bool works(filch_heavy_fence_function heavy_fence) {
  static char items[1000];
  filch_deque *deque = NULL;
  if (filch_deque_create(heavy_fence, &deque) != FILCH_OK) return false;
  bool holds = true;
  void *entry = NULL;
  for (size_t i = 0; i < 1000; i++) holds &= filch_deque_push(deque, &items[i]) == FILCH_OK;
  for (size_t i = 0; i < 500; i++) {
    holds &= filch_deque_steal(deque, &entry) && entry == &items[i];
    holds &= filch_deque_pop(deque, &entry) && entry == &items[999 - i];
  }
  holds &= !filch_deque_pop(deque, &entry) && !filch_deque_steal(deque, &entry);
  filch_deque_destroy(deque);
  return holds;
}

int main(void) { return !works(NULL) || !works(no_other_thread) || filch_status_string(FILCH_NO_MEMORY)[0] == '\0'; }
