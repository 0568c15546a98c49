/* On x86-64 and aarch64 a switch is a function call that returns on another stack. Elsewhere it is libc's, which also
 * sets the signal mask by a system call. libc's is used with hardware shadow stacks too, since it switches those.
 * musl has no switch, and turns on no shadow stack. */
#include "runtime/platform/context_switch.h"

#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

/* Weak, so that an ordinary library serves a sanitized program too, and needs no C++ runtime. */
static void asan_start_switch(void **fake_stack, const void *lowest, size_t size)
    __attribute__((weakref("__sanitizer_start_switch_fiber")));
static void asan_finish_switch(void *fake_stack, char **old_lowest, size_t *old_size)
    __attribute__((weakref("__sanitizer_finish_switch_fiber")));
static void *tsan_current(void) __attribute__((weakref("__tsan_get_current_fiber")));
static void *tsan_create(unsigned flags) __attribute__((weakref("__tsan_create_fiber")));
static void tsan_switch(void *fiber, unsigned flags) __attribute__((weakref("__tsan_switch_to_fiber")));
static void tsan_destroy(void *fiber) __attribute__((weakref("__tsan_destroy_fiber")));
static filch_exception_state *thread_exceptions(void) __attribute__((weakref("__cxa_get_globals")));

/* For frames that a context leaves for good: AddressSanitizer's red zones would stay behind on the stack. */
#define NO_RED_ZONES __attribute__((no_sanitize_address))

/* ---- The direct switch ---- */

/* Pushes the registers that a call must preserve, stores the stack pointer, and pops the other context's. */
__attribute__((visibility("hidden"))) void filch_switch_stack(void **from, void *to);

/* Where a new context's first switch returns to. It calls the entry, and marks the end of the stack for unwinders. */
__attribute__((visibility("hidden"))) void filch_enter_stack(void);

#define FUNCTION(name, body)                                                                                \
  ".pushsection .text\n.p2align 4\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name \
  ":\n"                                                                                                     \
  ".cfi_startproc\n" body ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection\n"

#if defined(__x86_64__) && defined(__LP64__)
#define HAS_DIRECT_SWITCH

#define PUSH(name) "pushq %" #name "\n.cfi_adjust_cfa_offset 8\n.cfi_rel_offset %" #name ", 0\n"
#define POP(name) "popq %" #name "\n.cfi_adjust_cfa_offset -8\n.cfi_restore %" #name "\n"

/* clang-format off */
__asm__(FUNCTION(filch_switch_stack,
                 PUSH(rbp) PUSH(rbx) PUSH(r12) PUSH(r13) PUSH(r14) PUSH(r15)
                 "subq $8, %rsp\n.cfi_adjust_cfa_offset 8\n"
                 "stmxcsr (%rsp)\n"
                 "fnstcw 4(%rsp)\n"
                 "movq %rsp, (%rdi)\n"
                 "movq %rsi, %rsp\n"
                 "ldmxcsr (%rsp)\n"
                 "fldcw 4(%rsp)\n"
                 "addq $8, %rsp\n.cfi_adjust_cfa_offset -8\n"
                 POP(r15) POP(r14) POP(r13) POP(r12) POP(rbx) POP(rbp)
                 "ret\n")
        FUNCTION(filch_enter_stack,
                 ".cfi_undefined %rip\n"
                 "call *%rbx\n"
                 "ud2\n"));
/* clang-format on */

typedef struct saved_registers {
  uint32_t sse_mode, x87_mode;
  uint64_t r15, r14, r13, r12;
  void (*entry)(void); /* rbx */
  uint64_t rbp;
  void (*return_address)(void);
} saved_registers;

#define DEFAULT_FLOAT_MODE .sse_mode = 0x1f80, .x87_mode = 0x37f

static bool can_switch_directly(void) {
  uint64_t shadow_stack = 0;
  __asm__ volatile("rdsspq %0" : "+r"(shadow_stack)); /* Does nothing unless there is one. */
  return shadow_stack == 0;
}

#elif defined(__aarch64__) && defined(__LP64__) && !defined(__ARM_FEATURE_GCS_DEFAULT)
#define HAS_DIRECT_SWITCH

/* clang-format off */
#define STORE(first, second, offset)                   \
  "stp " #first ", " #second ", [sp, " #offset "]\n"   \
  ".cfi_rel_offset " #first ", " #offset "\n"          \
  ".cfi_rel_offset " #second ", " #offset " + 8\n"
#define LOAD(first, second, offset) \
  "ldp " #first ", " #second ", [sp, " #offset "]\n.cfi_restore " #first "\n.cfi_restore " #second "\n"
#define EACH_PAIR(DO)                                                                                 \
  DO(x19, x20, 0) DO(x21, x22, 16) DO(x23, x24, 32) DO(x25, x26, 48) DO(x27, x28, 64) DO(x29, x30, 80) \
  DO(d8, d9, 96) DO(d10, d11, 112) DO(d12, d13, 128) DO(d14, d15, 144)

__asm__(FUNCTION(filch_switch_stack,
                 "hint 34\n" /* A branch target, in case the linker puts a veneer before the call. */
                 "sub sp, sp, 176\n.cfi_adjust_cfa_offset 176\n"
                 EACH_PAIR(STORE)
                 "mrs x9, fpcr\n"
                 "mrs x10, fpsr\n"
                 "stp x9, x10, [sp, 160]\n"
                 "mov x10, sp\n"
                 "str x10, [x0]\n"
                 "mov sp, x1\n"
                 "ldp x10, x11, [sp, 160]\n"
                 "msr fpsr, x11\n"
                 "cmp x9, x10\n" /* Setting the mode is slow. */
                 "b.eq 1f\n"
                 "msr fpcr, x10\n"
                 "1:\n"
                 EACH_PAIR(LOAD)
                 "add sp, sp, 176\n.cfi_adjust_cfa_offset -176\n"
                 "ret\n")
        FUNCTION(filch_enter_stack,
                 ".cfi_undefined x30\n"
                 "blr x19\n"
                 "brk 0\n"));
/* clang-format on */

typedef struct saved_registers {
  void (*entry)(void); /* x19 */
  uint64_t x20_to_x29[10];
  void (*return_address)(void);
  uint64_t d8_to_d15[8];
  uint64_t float_mode, float_flags;
} saved_registers;

#define DEFAULT_FLOAT_MODE .float_mode = 0

static bool can_switch_directly(void) { return true; }

#endif

/* ---- libc's switch ---- */

#if defined(__GLIBC__) || !defined(HAS_DIRECT_SWITCH)

/* AddressSanitizer answers swapcontext with a warning, and by forgetting the stack's red zones.
 * ThreadSanitizer has been told of the switch by now, and would record this call on the wrong context. */
NO_RED_ZONES __attribute__((noinline, no_sanitize_thread)) static void switch_by_libc(filch_cpu_context *from,
                                                                                      filch_cpu_context *to) {
  ucontext_t registers;
  from->registers = &registers;
  if (asan_start_switch == NULL) {
    swapcontext(&registers, to->registers);
    return;
  }
  volatile bool has_left = false;
  getcontext(&registers);
  if (has_left) return;
  has_left = true;
  setcontext(to->registers);
}

__attribute__((noinline)) static void start_by_libc(filch_cpu_context *from, filch_cpu_context *to,
                                                    void (*entry)(void)) {
  ucontext_t first;
  getcontext(&first);
  first.uc_stack = (stack_t){.ss_sp = to->stack.lowest, .ss_size = to->stack.size};
  first.uc_link = NULL;
  makecontext(&first, entry, 0);
  to->registers = &first;
  filch_cpu_context_switch(from, to, false);
}

#else

static void switch_by_libc(filch_cpu_context *from, filch_cpu_context *to) { (void)from, (void)to, abort(); }
static void start_by_libc(filch_cpu_context *from, filch_cpu_context *to, void (*entry)(void)) {
  (void)from, (void)to, (void)entry, abort();
}

#endif

/* ---- Either ---- */

void filch_cpu_context_start(filch_cpu_context *from, filch_cpu_context *to, void (*entry)(void)) {
  if (tsan_create != NULL) to->tsan_fiber = tsan_create(0);
#ifdef HAS_DIRECT_SWITCH
  if (can_switch_directly()) {
    /* The gap above the registers is for unwinders that read a caller's frame. It keeps the stack aligned. */
    saved_registers *const first = (saved_registers *)(void *)(to->stack.lowest + to->stack.size - 16) - 1;
    *first = (saved_registers){.entry = entry, .return_address = filch_enter_stack, DEFAULT_FLOAT_MODE};
    to->registers = first;
    filch_cpu_context_switch(from, to, false);
    return;
  }
#endif
  start_by_libc(from, to, entry);
}

void filch_cpu_context_begin(filch_cpu_context *starter) {
  if (asan_finish_switch != NULL) asan_finish_switch(NULL, &starter->stack.lowest, &starter->stack.size);
}

NO_RED_ZONES __attribute__((always_inline)) static inline void switch_registers(filch_cpu_context *from,
                                                                                filch_cpu_context *to) {
#ifdef HAS_DIRECT_SWITCH
  if (can_switch_directly()) {
    filch_switch_stack(&from->registers, to->registers);
    return;
  }
#endif
  switch_by_libc(from, to);
}

NO_RED_ZONES void filch_cpu_context_switch(filch_cpu_context *from, filch_cpu_context *to, bool has_ended) {
  void *fake_stack = NULL;
  if (asan_start_switch != NULL) asan_start_switch(has_ended ? NULL : &fake_stack, to->stack.lowest, to->stack.size);
  if (tsan_switch != NULL) {
    from->tsan_fiber = tsan_current();
    tsan_switch(to->tsan_fiber, 0);
  }
  switch_registers(from, to);
  if (asan_finish_switch != NULL) asan_finish_switch(fake_stack, NULL, NULL);
}

void filch_cpu_context_discard(filch_cpu_context *context) {
  if (tsan_destroy != NULL) tsan_destroy(context->tsan_fiber);
}

void filch_exception_state_swap(filch_exception_state *saved) {
  if (thread_exceptions == NULL) return;
  filch_exception_state *const current = thread_exceptions();
  const filch_exception_state own = *current;
  *current = *saved;
  *saved = own;
}
