/* fiber_cases [NAME] runs every case, or one. */
#include <string.h>

#include "tests/fiber/fixture.h"

static struct {
  const char *name;
  void (*function)(void);
} cases[128];
static size_t case_count;

void add_case(const char *name, void (*function)(void)) {
  CHECK(case_count < sizeof cases / sizeof *cases);
  cases[case_count].name = name;
  cases[case_count++].function = function;
}

int main(int argc, char **argv) {
  size_t ran = 0;
  for (size_t i = 0; i < case_count; i++) {
    if (argc > 1 && strcmp(argv[1], cases[i].name) != 0) continue;
    CHECK(puts(cases[i].name) >= 0 && fflush(stdout) == 0);
    cases[i].function();
    ran++;
  }
  return ran == 0;
}
