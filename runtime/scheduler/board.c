#include "runtime/scheduler/board.h"

static bool is_pinned(const filch_offer *offer) {
  return (atomic_load_explicit(&offer->claims, memory_order_relaxed) & FILCH_OFFER_POSTED) != 0;
}

static void unpin(filch_board *board, filch_offer *offer) {
  *(offer->previous != NULL ? &offer->previous->next : &board->first) = offer->next;
  *(offer->next != NULL ? &offer->next->previous : &board->last) = offer->previous;
  atomic_store_explicit(&board->count, atomic_load_explicit(&board->count, memory_order_relaxed) - 1,
                        memory_order_relaxed);
}

static filch_offer *first_that_suits(const filch_board *board, const filch_wait *wait) {
  filch_offer *offer = board->first;
  while (offer != NULL && !filch_wait_admits(wait, offer->scope)) offer = offer->next;
  return offer;
}

bool filch_board_pin(filch_board *board, filch_offer *offer) {
  filch_lock_acquire(&board->lock);
  const bool is_new = !is_pinned(offer);
  if (is_new) {
    offer->previous = board->last;
    offer->next = NULL;
    *(board->last != NULL ? &board->last->next : &board->first) = offer;
    board->last = offer;
    /* These pair with the last look of a sleeper: the offer's own waiter, and any other. */
    atomic_fetch_add_explicit(&offer->claims, FILCH_OFFER_POSTED, memory_order_seq_cst);
    atomic_fetch_add_explicit(&board->count, 1, memory_order_seq_cst);
  }
  filch_lock_release(&board->lock);
  return is_new;
}

bool filch_board_suits(filch_board *board, const filch_wait *wait) {
  if (filch_board_is_empty(board)) return false;
  filch_lock_acquire(&board->lock);
  const bool suits = first_that_suits(board, wait) != NULL;
  filch_lock_release(&board->lock);
  return suits;
}

filch_offer *filch_board_take(filch_board *board, const filch_wait *wait) {
  filch_lock_acquire(&board->lock);
  filch_offer *const offer = first_that_suits(board, wait);
  if (offer != NULL) {
    unpin(board, offer);
    /* Pairs with posting: a client that still sees POSTED has queued its work before the helper looks. */
    atomic_fetch_add_explicit(&offer->claims, FILCH_OFFER_HELPER - FILCH_OFFER_POSTED, memory_order_seq_cst);
  }
  filch_lock_release(&board->lock);
  return offer;
}

bool filch_board_withdraw(filch_board *board, filch_offer *offer) {
  filch_lock_acquire(&board->lock);
  const bool was_on_board = is_pinned(offer);
  if (was_on_board) {
    unpin(board, offer);
    atomic_fetch_sub_explicit(&offer->claims, FILCH_OFFER_POSTED, memory_order_seq_cst); /* As in taking. */
  }
  filch_lock_release(&board->lock);
  return was_on_board;
}
