#include <errno.h>
#include <string.h>

#include "runtime/platform/program.h"
#include "runtime/platform/symbols.h"
#include "tests/fiber/fixture.h"

CASE(a_static_function_has_a_name) {
  char *const name = filch_function_name((uintptr_t)a_static_function_has_a_name);
  CHECK(name != NULL && strcmp(name, "a_static_function_has_a_name") == 0);
  free(name);
}

CASE(an_error_has_a_description) {
  errno = EINTR;
  CHECK(strcmp(filch_describe_errno(EISDIR).text, "Is a directory") == 0 && errno == EINTR);
}
