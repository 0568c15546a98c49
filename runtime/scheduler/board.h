/* Offers, and the boards that they are posted on. offer.h is the side that clients see. */
#ifndef FILCH_SCHEDULER_BOARD_H
#define FILCH_SCHEDULER_BOARD_H

#include "runtime/scheduler/member.h"
#include "runtime/scheduler/wait.h"

enum {
  FILCH_OFFER_POSTED = 1,  /* It is on the board. Changed under the board's lock. */
  FILCH_OFFER_WATCHED = 2, /* A thread other than its home sleeps on the claims. */
  FILCH_OFFER_HELPER = 4   /* One for each thread that took it, and has not come back. */
};

/* A request for one more helper, on behalf of work that sits in a client's own queue. */
typedef struct filch_offer {
  _Atomic uint32_t claims;
  void (*help)(struct filch_offer *offer);
  filch_member *home;                  /* Who opened it, and will wait for it. Null if nobody else may help. */
  filch_scope *scope;                  /* Where it was opened. */
  filch_float_mode float_mode;         /* As it was then. */
  struct filch_offer *previous, *next; /* Under the board's lock. */
} filch_offer;

/* Pairs with pinning: a sleeper sees the offer, or the poster's announcement sees the sleeper. */
static inline bool filch_board_is_empty(const filch_board *board) {
  return atomic_load_explicit(&board->count, memory_order_seq_cst) == 0;
}

/* Pairs with taking: a helper sees the work that was queued before this, or this sees that the offer is down. */
static inline bool filch_offer_is_posted(const filch_offer *offer) {
  return (atomic_load_explicit(&offer->claims, memory_order_seq_cst) & FILCH_OFFER_POSTED) != 0;
}

/* False if it was there already. */
bool filch_board_pin(filch_board *board, filch_offer *offer);

/* Whether any offer lies under the wait's subject. */
bool filch_board_suits(filch_board *board, const filch_wait *wait);

/* Takes the oldest such offer, turning POSTED into a HELPER. Null if there is none. */
filch_offer *filch_board_take(filch_board *board, const filch_wait *wait);

/* False if it was not there. */
bool filch_board_withdraw(filch_board *board, filch_offer *offer);

#endif
