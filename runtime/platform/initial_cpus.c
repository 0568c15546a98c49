#include "runtime/platform/initial_cpus.h"

#include <errno.h>
#include <sys/syscall.h>

static filch_affinity initial_cpus;

const filch_affinity *filch_initial_cpus(void) { return &initial_cpus; }

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define IS_SANITIZED
#endif
#endif

#if defined(__GLIBC__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__)) && \
    !defined(IS_SANITIZED) && __has_attribute(no_stack_protector)

static void do_nothing(void) {}

/* The constructors of shared libraries run before the program's, but the loader resolves indirect functions before any
 * of them. Nothing is set up by then, not even libc, so this makes the system call itself. */
__attribute__((used, no_stack_protector, no_instrument_function)) static void (*read_and_resolve(void))(void) {
#ifdef __x86_64__
  long result = SYS_sched_getaffinity;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(0L), "S"(sizeof initial_cpus), "d"(&initial_cpus)
                   : "rcx", "r11", "memory");
#else
  register long number __asm__("x8") = SYS_sched_getaffinity;
  register long result __asm__("x0") = 0;
  register size_t size __asm__("x1") = sizeof initial_cpus;
  register filch_affinity *cpus __asm__("x2") = &initial_cpus;
  __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(size), "r"(cpus) : "memory");
#endif
  return do_nothing;
}

/* Not static, since clang would export a static one. */
__attribute__((visibility("hidden"), ifunc("read_and_resolve"))) void filch_initial_cpus_resolved(void);

/* The loader resolves only a function that is used. */
__attribute__((constructor)) static void use_indirect_function(void) { filch_initial_cpus_resolved(); }

#else

__attribute__((constructor(101))) static void read_initial_cpus(void) {
  const int saved_errno = errno;
  filch_affinity_read(&initial_cpus, 0);
  errno = saved_errno;
}

#endif
