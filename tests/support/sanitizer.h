/* A sanitizer maps terabytes, ignores mlockall, and keeps the library from running before constructors. */
#ifndef FILCH_TESTS_SUPPORT_SANITIZER_H
#define FILCH_TESTS_SUPPORT_SANITIZER_H

#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer) || \
    __has_feature(thread_sanitizer)
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

#endif
