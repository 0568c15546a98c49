/* The program's stacks, heap and thread-locals lie at addresses that depend on nothing but the run itself. Otherwise
 * which objects share a cache line, and so the whole run, would vary with the host. */
#ifndef FILCH_SIMULATOR_ADDRESS_SPACE_H
#define FILCH_SIMULATOR_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Static data lies below the start, since the program is not position-independent. The cache model keeps a line's state
 * at the line's address plus SIM_SPACE_END. */
#define SIM_SPACE_START (UINT64_C(1) << 32)
#define SIM_SPACE_END (UINT64_C(1) << 40)

enum { SIM_PAGE_SIZE = 4096 };

void sim_space_reserve(void);

static inline bool sim_space_holds(uintptr_t address) { return address >= SIM_SPACE_START && address < SIM_SPACE_END; }

/* Zeroed pages, or null if the space is full. */
void *sim_space_map(size_t size, int protection);
void sim_space_unmap(void *start, size_t size);

#endif
