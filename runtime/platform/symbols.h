/* Names for functions, static ones included. */
#ifndef FILCH_PLATFORM_SYMBOLS_H
#define FILCH_PLATFORM_SYMBOLS_H

#include <stdint.h>

/* The function's name in the symbol table of its file, or else FILE+0xOFFSET. The caller frees it. Null if there is no
 * memory. */
char *filch_function_name(uintptr_t function);

/* The address of a function that the program itself defines, exported or not. 0 if its symbol table lacks it. */
uintptr_t filch_program_function(const char *name);

#endif
