/* Tells ThreadSanitizer what an uninstrumented library orders, for programs that are built with it.
 *
 * Only the order that the API promises is told, so that the scheduler's own traffic hides no race. An instrumented
 * library tells nothing: its atomics must speak for themselves. */
#ifndef FILCH_DEQUE_TSAN_H
#define FILCH_DEQUE_TSAN_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define FILCH_NO_TSAN_CALLS
#endif
#endif

#if defined(FILCH_NO_TSAN_CALLS) || defined(__SANITIZE_THREAD__)
#define FILCH_TSAN_IS_WATCHING false
#define FILCH_TSAN_CALL(call) ((void)0)
#else
static void tsan_acquire(const void *key) __attribute__((unused, weakref("__tsan_acquire")));
static void tsan_release(const void *key) __attribute__((unused, weakref("__tsan_release")));
static void tsan_ignore_begin(void) __attribute__((unused, weakref("__tsan_ignore_thread_begin")));
static void tsan_ignore_end(void) __attribute__((unused, weakref("__tsan_ignore_thread_end")));
#define FILCH_TSAN_IS_WATCHING __builtin_expect(tsan_release != NULL, 0)
#define FILCH_TSAN_CALL(call) (FILCH_TSAN_IS_WATCHING ? (call) : (void)0)
#endif

/* What precedes a release happens before what follows a later acquire of the same key, which is any address. */
#define FILCH_TSAN_RELEASE(key) FILCH_TSAN_CALL(tsan_release(key))
#define FILCH_TSAN_ACQUIRE(key) FILCH_TSAN_CALL(tsan_acquire(key))

/* The sanitizer sees calls such as malloc and memcpy, but not what orders them. Between these two it looks away, so no
 * user code may run there. They nest. */
#define FILCH_TSAN_HIDE() FILCH_TSAN_CALL(tsan_ignore_begin())
#define FILCH_TSAN_SHOW() FILCH_TSAN_CALL(tsan_ignore_end())

#endif
