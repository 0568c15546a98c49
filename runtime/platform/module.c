/* dl_iterate_phdr would be simpler, but it takes a lock that a forked child may find held for good. */
#include "runtime/platform/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for this module's ELF header. */
extern __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

/* The header is the start of the first segment. */
static uintptr_t load_bias_of(const ElfW(Ehdr) * header) {
  const ElfW(Phdr) *const segments = (const ElfW(Phdr) *)((uintptr_t)header + header->e_phoff);
  for (size_t i = 0; i < header->e_phnum; i++) {
    if (segments[i].p_type == PT_LOAD) return (uintptr_t)header - segments[i].p_vaddr;
  }
  return 0;
}

filch_module filch_module_at(uintptr_t address) {
  Dl_info module;
  /* dladdr finds nothing in a fully static program, which is then the module that holds this code. */
  if (dladdr((const void *)address, &module) == 0) return (filch_module){.load_bias = load_bias_of(&__ehdr_start)};
  Dl_info program;
  const bool is_program =
      dladdr((const void *)getauxval(AT_ENTRY), &program) != 0 && program.dli_fbase == module.dli_fbase;
  return (filch_module){.path = is_program ? NULL : module.dli_fname, .load_bias = load_bias_of(module.dli_fbase)};
}
