/* Reads the module's ELF symbol table, since dladdr knows only exported names and most loop bodies are static. */
#include "runtime/platform/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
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

/* Returns true to end the search. The name has at most `room` bytes, and may lack its terminator. */
typedef bool (*function_visitor)(const char *name, size_t room, uintptr_t offset, void *context);

static bool visit_table(image file, const ElfW(Shdr) * table, const ElfW(Shdr) * strings, function_visitor visit,
                        void *context) {
  const ElfW(Sym) *const symbols = table_in(file, table->sh_offset, table->sh_size, _Alignof(ElfW(Sym)));
  const char *const names = table_in(file, strings->sh_offset, strings->sh_size, 1);
  for (size_t i = 0; symbols != NULL && names != NULL && i < table->sh_size / sizeof *symbols; i++) {
    const ElfW(Sym) *const symbol = &symbols[i];
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_name < strings->sh_size &&
        visit(names + symbol->st_name, strings->sh_size - symbol->st_name, symbol->st_value, context)) {
      return true;
    }
  }
  return false;
}

static void visit_image(image file, function_visitor visit, void *context) {
  const ElfW(Ehdr) *const header = table_in(file, 0, sizeof *header, 1);
  if (header == NULL) return;
  const ElfW(Shdr) *const sections =
      table_in(file, header->e_shoff, header->e_shnum * sizeof *sections, _Alignof(ElfW(Shdr)));
  for (size_t i = 0; sections != NULL && i < header->e_shnum; i++) {
    const bool has_symbols = sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM;
    if (has_symbols && sections[i].sh_link < header->e_shnum &&
        visit_table(file, &sections[i], &sections[sections[i].sh_link], visit, context)) {
      return;
    }
  }
}

static void visit_module(filch_module module, function_visitor visit, void *context) {
  const int descriptor = open(module.path != NULL ? module.path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  const size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
  void *const bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (bytes == MAP_FAILED) return;
  visit_image((image){bytes, size}, visit, context);
  munmap(bytes, size);
}

typedef struct name_search {
  uintptr_t offset;
  char *name;
} name_search;

static bool copy_name(const char *name, size_t room, uintptr_t offset, void *context) {
  name_search *const search = context;
  if (offset == search->offset) search->name = strndup(name, room);
  return search->name != NULL;
}

typedef struct offset_search {
  const char *name;
  uintptr_t offset;
} offset_search;

static bool note_offset(const char *name, size_t room, uintptr_t offset, void *context) {
  offset_search *const search = context;
  if (strncmp(name, search->name, room) == 0) search->offset = offset;
  return search->offset != 0;
}

uintptr_t filch_program_function(const char *name) {
  const filch_module program = filch_module_at(getauxval(AT_ENTRY));
  offset_search search = {.name = name};
  visit_module(program, note_offset, &search);
  return search.offset != 0 ? program.load_bias + search.offset : 0;
}

static const char *last_part_of(const char *path) {
  const char *const slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

char *filch_function_name(uintptr_t function) {
  const filch_module module = filch_module_at(function);
  const uintptr_t offset = function - module.load_bias;
  name_search search = {.offset = offset};
  visit_module(module, copy_name, &search);
  char *name = search.name;
  const char *const file = module.path != NULL ? last_part_of(module.path) : filch_program_name();
  return name != NULL || asprintf(&name, "%s+0x%" PRIxPTR, file, offset) >= 0 ? name : NULL;
}
