#include "runtime/platform/process_mask.h"

#include <unistd.h>

void filch_process_mask_init(filch_process_mask *mask, const filch_affinity *cpus) {
  mask->cpus = *cpus;
  filch_affinity_read(&mask->first_main_cpus, getpid());
}

void filch_process_mask_offer_witness(filch_process_mask *mask, filch_witness *witness) {
  filch_lock_acquire(&mask->lock);
  filch_witness **place = witness->runs_no_user_code ? &mask->witnesses[0] : NULL;
  bool is_present = false;
  for (size_t i = FILCH_WITNESSES; i-- > 0;) {
    if (mask->witnesses[i] == NULL) place = &mask->witnesses[i];
    is_present |= mask->witnesses[i] == witness;
  }
  if (place != NULL && !is_present) *place = witness;
  filch_lock_release(&mask->lock);
}

void filch_process_mask_withdraw_witness(filch_process_mask *mask, const filch_witness *witness) {
  filch_lock_acquire(&mask->lock);
  for (size_t i = 0; i < FILCH_WITNESSES; i++) {
    if (mask->witnesses[i] == witness) mask->witnesses[i] = NULL;
  }
  filch_lock_release(&mask->lock);
}

typedef enum testimony { SILENT, UNCHANGED, CHANGED } testimony;

static testimony hear(const filch_witness *witness, const filch_affinity *main_cpus, filch_affinity *cpus) {
  if (witness == NULL) return SILENT;
  filch_affinity_read_handle(cpus, witness->thread);
  /* After the read, since the flag is set before the move. */
  if (atomic_load_explicit(&witness->is_pulled_over, memory_order_seq_cst)) return SILENT;
  if (filch_affinity_digest_of(cpus) == witness->cpus) return UNCHANGED;
  /* A thread that its own code has pinned away from the main thread proves nothing. */
  return filch_affinity_includes(cpus, main_cpus) ? CHANGED : SILENT;
}

/* Needs the lock. Turns the main thread's CPUs into those of the process. Only a change that is certain is remembered.
 * Not inlined, since its frame is large and seldom needed. */
__attribute__((noinline)) static void hear_witnesses(filch_process_mask *mask, filch_doubt doubt,
                                                     filch_affinity *cpus) {
  const filch_affinity main_cpus = *cpus;
  testimony testimonies[FILCH_WITNESSES];
  filch_affinity present[FILCH_WITNESSES];
  bool is_any_heard = false;
  bool has_any_changed = false;
  for (size_t i = 0; i < FILCH_WITNESSES; i++) {
    testimonies[i] = hear(mask->witnesses[i], &main_cpus, &present[i]);
    is_any_heard |= testimonies[i] != SILENT;
    has_any_changed |= testimonies[i] == CHANGED;
    if (testimonies[i] == CHANGED && filch_affinity_includes(&present[i], cpus)) *cpus = present[i];
  }
  const bool may_assume =
      is_any_heard && doubt == FILCH_ASSUME_PROCESS_MOVED && !filch_affinity_equals(&main_cpus, &mask->first_main_cpus);
  /* One that has kept other CPUs refutes the change. OpenMP binds any thread that uses it to the main thread's. */
  bool has_moved = has_any_changed || may_assume;
  for (size_t i = 0; i < FILCH_WITNESSES; i++) {
    if (testimonies[i] == UNCHANGED) has_moved &= filch_affinity_equals(&present[i], cpus);
  }
  if (!has_moved) *cpus = mask->cpus;
  if (!has_moved || !has_any_changed) return;
  mask->cpus = *cpus;
  for (size_t i = 0; i < FILCH_WITNESSES; i++) {
    if (testimonies[i] == CHANGED && filch_affinity_equals(&present[i], cpus)) {
      mask->witnesses[i]->cpus = filch_affinity_digest_of(cpus);
    }
  }
}

static void read_given_main(filch_process_mask *mask, pid_t main_thread, filch_doubt doubt, filch_affinity *cpus) {
  filch_affinity_read(cpus, main_thread);
  filch_lock_acquire(&mask->lock);
  if (filch_affinity_count(cpus) == 0) *cpus = mask->cpus;
  if (!filch_affinity_equals(cpus, &mask->cpus)) hear_witnesses(mask, doubt, cpus);
  filch_lock_release(&mask->lock);
}

void filch_process_mask_read(filch_process_mask *mask, filch_doubt doubt, filch_affinity *cpus) {
  read_given_main(mask, getpid(), doubt, cpus);
}

void filch_process_mask_read_in_child(filch_process_mask *mask, filch_witness *self, filch_affinity *cpus) {
  atomic_store_explicit(&mask->lock.word, FILCH_UNLOCKED, memory_order_relaxed); /* A lost thread may have held it. */
  for (size_t i = 0; i < FILCH_WITNESSES; i++) mask->witnesses[i] = i == 0 ? self : NULL;
  read_given_main(mask, getppid(), FILCH_ASSUME_PROCESS_MOVED, cpus);
}
