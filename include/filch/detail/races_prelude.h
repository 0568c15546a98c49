/* The race finder's flags put this before each source file. */
#ifndef FILCH_DETAIL_RACES_PRELUDE_H
#define FILCH_DETAIL_RACES_PRELUDE_H

/* libstdc++'s compiled copy of std::string is not instrumented. With this value the program compiles its own, as it
 * does from C++20 on. */
#ifdef __cplusplus
#include <stdlib.h> /* libstdc++ has its own, which sets the default. */
#ifdef _GLIBCXX_EXTERN_TEMPLATE
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE (-1) /* NOLINT(bugprone-reserved-identifier) */
#endif
#endif

#endif
