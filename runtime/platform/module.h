/* The loaded file, either the program or a shared library, that holds an address. */
#ifndef FILCH_PLATFORM_MODULE_H
#define FILCH_PLATFORM_MODULE_H

#include <stdint.h>

typedef struct filch_module {
  const char *path;    /* Null for the program itself. */
  uintptr_t load_bias; /* An address in memory, less the same address in the file's symbol table. */
} filch_module;

filch_module filch_module_at(uintptr_t address);

#endif
