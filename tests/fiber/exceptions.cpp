// Fibers that suspend while they handle or propagate an exception, each beside others on one thread.
#include <filch/fiber.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace {

constexpr int fiber_count = 3;
int arrivals;

void check(bool holds, const char *what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::abort();
}

// Returns once every fiber has made as many calls.
void meet(int &calls) {
  calls++;
  for (arrivals++; arrivals < calls * fiber_count;) check(filch_fiber_yield() == FILCH_OK, "a yield");
}

struct meets_while_unwinding {
  int &calls;
  ~meets_while_unwinding() {
    meet(calls);
    check(std::uncaught_exceptions() == 1, "only the fiber's own exception is in flight");
  }
};

int throw_and_rethrow(void *own) {
  int calls = 0;
  check(std::uncaught_exceptions() == 0 && !std::current_exception(), "a new fiber has no exception");
  try {
    try {
      [[maybe_unused]] const meets_while_unwinding guard{calls};
      throw own;  // NOLINT(misc-throw-by-value-catch-by-reference,cert-err09-cpp,cert-err61-cpp)
    } catch (...) {
      meet(calls);
      throw;
    }
  } catch (void *const &caught) {
    meet(calls);
    check(caught == own, "a fiber rethrows its own exception");
  }
  check(!std::current_exception(), "nothing is left after the handler");
  return 0;
}

}  // namespace

int main() {
  filch_pool_config config{};
  config.workers = 1;
  filch_pool *pool = nullptr;
  check(filch_pool_create(&config, &pool) == FILCH_OK, "creating the pool");
  int names[fiber_count];
  for (int &name : names) check(filch_fiber_start(pool, throw_and_rethrow, &name, nullptr) == FILCH_OK, "a start");
  return filch_pool_destroy(pool) != FILCH_OK || arrivals != 3 * fiber_count;
}
