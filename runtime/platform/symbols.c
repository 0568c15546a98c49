/* Reads the module's ELF symbol table, since dladdr knows only exported names and most loop bodies are static. */
#include "runtime/platform/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/platform/module.h"
#include "runtime/platform/program.h"

typedef struct image {
  const char *bytes;
  size_t size;
} image;

/* Null unless the table lies within the file, which may have been replaced since it was loaded. */
static const void *table_in(image file, uint64_t offset, uint64_t size, size_t alignment) {
  return offset <= file.size && size <= file.size - offset && offset % alignment == 0 ? file.bytes + offset : NULL;
}

static char *name_in_table(image file, const ElfW(Shdr) * table, const ElfW(Shdr) * strings, uintptr_t offset) {
  const ElfW(Sym) *const symbols = table_in(file, table->sh_offset, table->sh_size, _Alignof(ElfW(Sym)));
  const char *const names = table_in(file, strings->sh_offset, strings->sh_size, 1);
  for (size_t i = 0; symbols != NULL && names != NULL && i < table->sh_size / sizeof *symbols; i++) {
    const ElfW(Sym) *const symbol = &symbols[i];
    if (symbol->st_value == offset && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
        symbol->st_name < strings->sh_size) {
      return strndup(names + symbol->st_name, strings->sh_size - symbol->st_name);
    }
  }
  return NULL;
}

static char *name_in_image(image file, uintptr_t offset) {
  const ElfW(Ehdr) *const header = table_in(file, 0, sizeof *header, 1);
  if (header == NULL) return NULL;
  const ElfW(Shdr) *const sections =
      table_in(file, header->e_shoff, header->e_shnum * sizeof *sections, _Alignof(ElfW(Shdr)));
  char *name = NULL;
  for (size_t i = 0; sections != NULL && name == NULL && i < header->e_shnum; i++) {
    const bool has_symbols = sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM;
    if (has_symbols && sections[i].sh_link < header->e_shnum) {
      name = name_in_table(file, &sections[i], &sections[sections[i].sh_link], offset);
    }
  }
  return name;
}

static char *name_in_file(const char *path, uintptr_t offset) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  const size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
  void *const bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (bytes == MAP_FAILED) return NULL;
  char *const name = name_in_image((image){bytes, size}, offset);
  munmap(bytes, size);
  return name;
}

static const char *last_part_of(const char *path) {
  const char *const slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

char *filch_function_name(uintptr_t function) {
  const filch_module module = filch_module_at(function);
  const uintptr_t offset = function - module.load_bias;
  char *name = name_in_file(module.path != NULL ? module.path : "/proc/self/exe", offset);
  const char *const file = module.path != NULL ? last_part_of(module.path) : filch_program_name();
  return name != NULL || asprintf(&name, "%s+0x%" PRIxPTR, file, offset) >= 0 ? name : NULL;
}
