/* Names the source of an instruction. The caller holds the lock of stderr. */
#ifndef FILCH_RACES_SOURCE_LINES_H
#define FILCH_RACES_SOURCE_LINES_H

#include "races/table.h"

typedef struct source_line {
  table_entry entry;
  const char *function; /* Empty if it is unknown. */
  const char *place;    /* A file and a line; or else a module and an offset. */
  bool is_in_system_header;
} source_line;

/* In inlined code, it gives the innermost line that is not filch's or a system header's. It is never freed. */
const source_line *filch_race_source_of(uintptr_t instruction);

/* For an instruction on this thread's stack. If it is in a system header, this gives the program's call of that. */
const source_line *filch_race_source_of_running(uintptr_t instruction);

#endif
