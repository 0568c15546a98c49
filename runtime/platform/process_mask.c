#include "runtime/platform/process_mask.h"

#include <unistd.h>

void filch_process_mask_init(filch_process_mask *mask, const filch_affinity *cpus) {
  mask->cpus = *cpus;
  filch_affinity_read(&mask->first_main_cpus, getpid());
}

static void replace_witness(filch_process_mask *mask, const filch_witness *old, const filch_witness *new) {
  filch_lock_acquire(&mask->lock);
  const filch_witness **place = NULL;
  bool is_present = false;
  for (size_t i = FILCH_WITNESSES; i-- > 0;) {
    if (mask->witnesses[i] == old) place = &mask->witnesses[i];
    is_present |= new != NULL && mask->witnesses[i] == new;
  }
  if (place != NULL && !is_present) *place = new;
  filch_lock_release(&mask->lock);
}

void filch_process_mask_offer_witness(filch_process_mask *mask, const filch_witness *witness) {
  replace_witness(mask, NULL, witness);
}

void filch_process_mask_withdraw_witness(filch_process_mask *mask, const filch_witness *witness) {
  replace_witness(mask, witness, NULL);
}

/* Needs the lock. Only a change that is certain is remembered. */
static void hear_witnesses(filch_process_mask *mask, const filch_affinity *main_cpus, filch_doubt doubt,
                           filch_affinity *cpus) {
  bool may_have_moved = false;
  for (size_t i = 0; i < FILCH_WITNESSES; i++) {
    if (mask->witnesses[i] == NULL) continue;
    filch_affinity_read_handle(cpus, mask->witnesses[i]->thread);
    const bool has_changed = !filch_affinity_equals(cpus, &mask->witnesses[i]->cpus);
    /* A thread that its own code has pinned away from the main thread proves nothing. */
    if (has_changed && filch_affinity_includes(cpus, main_cpus)) {
      mask->cpus = *cpus;
      return;
    }
    if (has_changed) continue;
    may_have_moved =
        filch_affinity_equals(cpus, main_cpus) && !filch_affinity_equals(main_cpus, &mask->first_main_cpus);
    if (!may_have_moved) break;
  }
  *cpus = may_have_moved && doubt == FILCH_ASSUME_PROCESS_MOVED ? *main_cpus : mask->cpus;
}

static void read_given_main(filch_process_mask *mask, pid_t main_thread, filch_doubt doubt, filch_affinity *cpus) {
  filch_affinity main_cpus;
  filch_affinity_read(&main_cpus, main_thread);
  filch_lock_acquire(&mask->lock);
  if (filch_affinity_count(&main_cpus) == 0 || filch_affinity_equals(&main_cpus, &mask->cpus)) {
    *cpus = mask->cpus;
  } else {
    hear_witnesses(mask, &main_cpus, doubt, cpus);
  }
  filch_lock_release(&mask->lock);
}

void filch_process_mask_read(filch_process_mask *mask, filch_doubt doubt, filch_affinity *cpus) {
  read_given_main(mask, getpid(), doubt, cpus);
}

void filch_process_mask_read_in_child(filch_process_mask *mask, const filch_witness *self, filch_affinity *cpus) {
  atomic_store_explicit(&mask->lock.word, FILCH_UNLOCKED, memory_order_relaxed); /* A lost thread may have held it. */
  for (size_t i = 0; i < FILCH_WITNESSES; i++) mask->witnesses[i] = i == 0 ? self : NULL;
  read_given_main(mask, getppid(), FILCH_ASSUME_PROCESS_MOVED, cpus);
}
