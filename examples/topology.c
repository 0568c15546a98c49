/* Shows the machine and where the default runtime's workers sit. Try it under taskset, FILCH_WORKERS or FILCH_PIN. */
#include <filch/filch.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/command.h"

int main(int argc, char **argv) {
  parse_numbers(argc, argv, NULL, 0);
  const size_t size = filch_runtime_describe(NULL, NULL, 0) + 1;
  char *description = resize_array(NULL, size, 1);
  filch_runtime_describe(NULL, description, size);
  fputs(description, stdout);
  finish_output();
  free(description);
}
