/* It is linked with -z execstack, and the stacks of workers and fibers must follow. */
#include <filch/fiber.h>

#include "tests/host/ways.h"

static int require_executable_stack(void *unused) {
  const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  FILE *const maps = fopen("/proc/self/maps", "re");
  REQUIRE(maps != NULL);
  bool is_executable = false;
  for (char line[4096]; fgets(line, sizeof line, maps) != NULL;) {
    char *rest = NULL;
    const uintptr_t begin = strtoull(line, &rest, 16);
    const uintptr_t end = strtoull(rest + 1, &rest, 16);
    if (begin <= frame && frame < end) is_executable = strncmp(rest, " rwx", 4) == 0;
  }
  fclose(maps);
  REQUIRE(is_executable);
  return unused != NULL;
}

int main(void) {
  filch_pool *pool = NULL;
  REQUIRE(filch_pool_create(&(filch_pool_config){.workers = 1}, &pool) == FILCH_OK);
  REQUIRE(filch_pool_execute(pool, require_executable_stack, NULL) == FILCH_OK);
  REQUIRE(filch_fiber_start(pool, require_executable_stack, NULL, NULL) == FILCH_OK);
  return filch_pool_destroy(pool) != FILCH_OK;
}
