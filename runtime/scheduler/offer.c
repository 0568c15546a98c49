#include "runtime/scheduler/offer.h"

#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/default_runtime.h"
#include "runtime/scheduler/search.h"
#include "runtime/scheduler/sleep.h"

void filch_offer_open(filch_offer *offer, void (*help)(filch_offer *offer)) {
  filch_member *const home = filch_member_with_thieves();
  *offer = (filch_offer){.help = help,
                         .home = home,
                         .scope = home != NULL ? filch_own_scope(home) : NULL,
                         .float_mode = filch_float_mode_get()};
}

void filch_offer_post_slowly(filch_offer *offer) {
  filch_member *const home = offer->home;
  const filch_scope *const scope = offer->scope;
  if (home == NULL) {
    atomic_fetch_or_explicit(&offer->claims, FILCH_OFFER_POSTED, memory_order_seq_cst); /* Pairs with withdraw. */
  } else if (filch_board_pin(&home->board, offer) && !filch_joiner_wake_for_work(home, offer)) {
    filch_announce(home->runtime, scope);
  }
}

static bool withdraw(filch_offer *offer) {
  if (offer->home != NULL) return filch_board_withdraw(&offer->home->board, offer);
  return atomic_exchange_explicit(&offer->claims, 0, memory_order_seq_cst) != 0; /* Pairs with posting. */
}

/* Pairs with a helper's leaving, whose work it acquires, and is the look that follows a declaration of sleep. */
static uint32_t claims_of(const filch_offer *offer) {
  return atomic_load_explicit(&offer->claims, memory_order_seq_cst) & ~(uint32_t)FILCH_OFFER_WATCHED;
}

static bool needs_its_waiter(const void *offer) {
  const uint32_t claims = claims_of(offer);
  return claims == 0 || (claims & FILCH_OFFER_POSTED);
}

/* The helpers wake the offer's home. Any other waiter sleeps on the offer itself, until the last of them leaves. */
static void watch(filch_offer *offer) {
  const uint32_t claims = atomic_fetch_or_explicit(&offer->claims, FILCH_OFFER_WATCHED, memory_order_relaxed);
  if (claims >= FILCH_OFFER_HELPER)
    (void)filch_futex_wait(&offer->claims, claims | FILCH_OFFER_WATCHED, FILCH_NEVER_NS);
}

void filch_offer_join(filch_offer *offer) {
  for (uint32_t claims = claims_of(offer); claims != 0; claims = claims_of(offer)) {
    if (claims & FILCH_OFFER_POSTED) {
      if (withdraw(offer)) offer->help(offer);
    } else if (offer->home == filch_attached_member()) {
      filch_work_until(offer->home, &(filch_wait){.subject = offer,
                                                  .subject_depth = filch_scope_depth(offer->scope),
                                                  .is_over = needs_its_waiter,
                                                  .condition = offer});
    } else {
      watch(offer);
    }
  }
}
