/* A mutex of one word that needs no set-up or clean-up: zero is unlocked. It spins briefly, and then sleeps. */
#ifndef FILCH_PLATFORM_LOCK_H
#define FILCH_PLATFORM_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct filch_lock {
  _Atomic uint32_t word;
} filch_lock;

void filch_lock_acquire(filch_lock *lock);
bool filch_lock_try_acquire(filch_lock *lock);
void filch_lock_release(filch_lock *lock);

#endif
