/* What the inline paths call in a program that is compiled for the race finder, which defines FILCH_DETAIL_RACES. */
#ifndef FILCH_DETAIL_RACES_H
#define FILCH_DETAIL_RACES_H

#include <filch/detail/compiler.h>

#if defined(FILCH_DETAIL_RACES) && defined(FILCH_SERIAL)
#error \
    "The race finder would see no parallel work under FILCH_SERIAL. Compile without it; one thread runs it all anyway."
#endif

FILCH_DETAIL_BEGIN_C

struct filch_detail_reduction;

void filch_detail_races_spawn(void *record, uintptr_t runner) FILCH_DETAIL_NOEXCEPT;
void filch_detail_races_sync(void *record) FILCH_DETAIL_NOEXCEPT;
void filch_detail_races_for(intmax_t first, size_t count, void (*chunk)(size_t begin, size_t end, void *frame),
                            void *frame, size_t frame_size) FILCH_DETAIL_NOEXCEPT;
bool filch_detail_races_reduce(intmax_t first, size_t count, const struct filch_detail_reduction *steps,
                               const void *frame, size_t frame_size, void *result) FILCH_DETAIL_NOEXCEPT;

/* The library's: whether the running code has the index of a runtime's or a pool's own worker. */
FILCH_DETAIL_API bool filch_detail_is_worker(void) FILCH_DETAIL_NOEXCEPT;

FILCH_DETAIL_END_C

#endif
