/* The deque for programs that bring their own scheduler. */
#include <filch/deque.h>
#include <stdlib.h>

#include "deque/deque.h"
#include "deque/tsan.h"

enum { FIRST_CAPACITY = 256 };

struct filch_deque {
  filch_raw_deque raw;
  alignas(FILCH_CACHE_LINE) filch_detail_cursor cursor;
  filch_heavy_fence_function heavy_fence;
};

filch_status filch_deque_create(filch_heavy_fence_function heavy_fence, filch_deque **deque) {
  if (deque == NULL) return FILCH_NULL_ARGUMENT;
  *deque = NULL;
  filch_deque *const made = aligned_alloc(alignof(filch_deque), sizeof *made);
  const filch_deque_mode mode = heavy_fence != NULL ? FILCH_DEQUE_SPLIT : FILCH_DEQUE_FENCED;
  if (made == NULL || !filch_raw_deque_init(&made->raw, mode, FIRST_CAPACITY, 0)) {
    free(made);
    return FILCH_NO_MEMORY;
  }
  made->heavy_fence = heavy_fence;
  filch_deque_attach(&made->raw, &made->cursor);
  *deque = made;
  return FILCH_OK;
}

void filch_deque_destroy(filch_deque *deque) {
  if (deque != NULL) filch_raw_deque_destroy(&deque->raw);
  free(deque);
}

filch_status filch_deque_push(filch_deque *deque, void *entry) {
  FILCH_TSAN_RELEASE(deque);
  return filch_raw_deque_push(&deque->raw, entry).succeeded ? FILCH_OK : FILCH_NO_MEMORY;
}

bool filch_deque_pop(filch_deque *deque, void **entry) {
  void *taken = NULL;
  if (!filch_raw_deque_pop(&deque->raw, &taken).succeeded) return false;
  *entry = taken;
  return true;
}

bool filch_deque_steal(filch_deque *deque, void **entry) {
  filch_raw_deque *const raw = &deque->raw;
  for (void *taken = NULL;;) {
    const filch_deque_view view = filch_deque_look(raw);
    if (view.public_count > 0) {
      if (!filch_raw_deque_steal(raw, &view, &taken)) continue;
      FILCH_TSAN_ACQUIRE(deque);
      *entry = taken;
      return true;
    }
    if (view.state == FILCH_DEQUE_SEALED) return false;
    if (view.state == FILCH_DEQUE_OPEN) {
      (void)filch_deque_ask(raw, &view); /* A busy owner may answer before the next look. */
    } else if (!filch_deque_force(&raw, 1, deque->heavy_fence)) {
      return false;
    }
  }
}
