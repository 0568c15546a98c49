// A worker's thread_local objects are not destroyed at exit, when the static objects that they use are gone.
#include <filch/filch.h>

#include <cstdlib>

#include "tests/support/check.h"
#include "tests/support/latch.h"

namespace {

volatile bool is_registry_alive = false;

struct registry {
  registry() { is_registry_alive = true; }
  ~registry() { is_registry_alive = false; }
};

struct scratch {
  scratch() { static const registry all; }
  ~scratch() { CHECK(is_registry_alive); }
};

latch is_stolen = LATCH_CLOSED;

void use_scratch() {
  thread_local const scratch own;
  latch_open(&is_stolen);
}
FILCH_VOID_TASK(use_scratch);

}  // namespace

int main() {
  setenv("FILCH_WORKERS", "2", 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  filch_task(use_scratch) task;
  filch_spawn(use_scratch, &task);
  latch_wait(&is_stolen);
  filch_sync(use_scratch, &task);
}
