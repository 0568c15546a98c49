/* These have a file of their own, since they need libatomic, as a program that uses them does anyway. */
#include "races/atomics.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Watomic-alignment"
#endif

/* NOLINTNEXTLINE(bugprone-reserved-identifier, readability-non-const-parameter): the sanitizer's names and types. */
DEFINE_ATOMICS(128, __uint128_t)
