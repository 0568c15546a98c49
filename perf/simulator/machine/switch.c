#include "perf/simulator/machine/switch.h"

enum { SAVED_REGISTERS = 6 };

__asm__(
    ".pushsection .text\n"
    ".globl sim_switch_stacks\n"
    ".type sim_switch_stacks, @function\n"
    "sim_switch_stacks:\n"
    "  .irp register, rbp, rbx, r12, r13, r14, r15\n"
    "    push %\\register\n"
    "  .endr\n"
    "  mov %rsp, (%rdi)\n"
    "  mov %rsi, %rsp\n"
    "  .irp register, r15, r14, r13, r12, rbx, rbp\n"
    "    pop %\\register\n"
    "  .endr\n"
    "  ret\n"
    ".size sim_switch_stacks, . - sim_switch_stacks\n"
    ".popsection");

void *sim_switch_prepare(void *top, void (*entry)(void)) {
  uintptr_t *word = top;
  *--word = 0; /* The entry's return address, which ends a backtrace. */
  *--word = (uintptr_t)entry;
  for (uint32_t i = 0; i < SAVED_REGISTERS; i++) *--word = 0;
  return word;
}
