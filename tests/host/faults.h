/* Makes allocations, mappings and thread creations fail. The linker's --wrap sends the library's calls here. */
#ifndef FILCH_TESTS_HOST_FAULTS_H
#define FILCH_TESTS_HOST_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault_kind { FAULT_ALLOCATION, FAULT_MAPPING, FAULT_THREAD, FAULT_KINDS } fault_kind;

typedef struct fault {
  fault_kind kind;
  uint32_t first; /* Counts that kind's calls from 1. */
  bool persists;  /* All later calls fail too. */
} fault;

void arm_fault(fault planned);

/* Returns whether it struck. */
bool disarm_fault(void);

/* Blocks, mappings and unjoined threads that came through here and have not been given back. */
int64_t count_held_resources(void);

#endif
