/* Macros that let the headers compile as both C11 and C++17. Nothing under detail/ is part of the API. */
#ifndef FILCH_DETAIL_COMPILER_H
#define FILCH_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Two modules in a process may each link the static library. Its symbols are hidden, so that neither module calls into
 * the other's copy. */
#ifdef FILCH_DETAIL_STATIC
#define FILCH_DETAIL_API __attribute__((visibility("hidden")))
#else
#define FILCH_DETAIL_API __attribute__((visibility("default")))
#endif
/* Marks a slow path as rarely called. The library omits the mark, which would have the function compiled for size. */
#ifdef FILCH_DETAIL_LIBRARY
#define FILCH_DETAIL_COLD
#else
#define FILCH_DETAIL_COLD __attribute__((cold))
#endif
#define FILCH_DETAIL_INLINE static inline __attribute__((always_inline, unused))
#define FILCH_DETAIL_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Puts a thread-local at a fixed offset from the thread pointer. glibc keeps room for such data in libraries that are
 * loaded by dlopen, but musl refuses to load them. */
#ifdef __GLIBC__
#define FILCH_DETAIL_STATIC_TLS __attribute__((tls_model("initial-exec")))
#else
#define FILCH_DETAIL_STATIC_TLS
#endif

/* Whether spawn and sync use their inline assembly. It needs gcc 11's __builtin_thread_pointer, does not pay under
 * clang, and would hide loads from ThreadSanitizer. */
#if defined(__x86_64__) && defined(__LP64__) && !defined(__clang__) && __GNUC__ >= 11 && !defined(__SANITIZE_THREAD__)
#define FILCH_DETAIL_GCC_X86_64 1
#else
#define FILCH_DETAIL_GCC_X86_64 0
#endif

#ifdef __cplusplus
#define FILCH_DETAIL_BEGIN_C extern "C" {
#define FILCH_DETAIL_END_C }
#define FILCH_DETAIL_NOEXCEPT noexcept
#define FILCH_DETAIL_CAST(type, value) reinterpret_cast<type>(value)
#define FILCH_DETAIL_CONVERT(type, value) static_cast<type>(value)
/* C++17 has no _Atomic, and std::atomic would make records uncopyable. The builtins act on the same layout. */
#define FILCH_DETAIL_ATOMIC(type) type
#define FILCH_DETAIL_LOAD_RELAXED(object) __atomic_load_n(object, __ATOMIC_RELAXED)
#define FILCH_DETAIL_STORE_RELAXED(object, value) __atomic_store_n(object, value, __ATOMIC_RELAXED)
#define FILCH_DETAIL_STORE_RELEASE(object, value) __atomic_store_n(object, value, __ATOMIC_RELEASE)
#define FILCH_DETAIL_COMPILER_BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#else
#include <stdatomic.h>
#define FILCH_DETAIL_BEGIN_C
#define FILCH_DETAIL_END_C
#define FILCH_DETAIL_NOEXCEPT
#define FILCH_DETAIL_CAST(type, value) ((type)(value))
#define FILCH_DETAIL_CONVERT(type, value) ((type)(value))
#define FILCH_DETAIL_ATOMIC(type) _Atomic(type)
#define FILCH_DETAIL_LOAD_RELAXED(object) atomic_load_explicit(object, memory_order_relaxed)
#define FILCH_DETAIL_STORE_RELAXED(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define FILCH_DETAIL_STORE_RELEASE(object, value) atomic_store_explicit(object, value, memory_order_release)
#define FILCH_DETAIL_COMPILER_BARRIER() atomic_signal_fence(memory_order_seq_cst)
#endif

#endif
