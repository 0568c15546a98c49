/* The finder's part in the start and the end of the process. */
#ifndef FILCH_RACES_PROCESS_H
#define FILCH_RACES_PROCESS_H

/* The linker's names for the bounds of the program's code and static data. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern const char __executable_start[] __attribute__((weak)), _end[];

/* Stops a program that is built so that the finder would miss all its races, or report reused heap. */
void filch_race_require_proper_build(void);

#endif
