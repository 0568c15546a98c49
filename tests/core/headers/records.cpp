// Records hold any trivially copyable type, and templates over them survive another file's task of the same name.
#include <filch/filch.h>

#include <functional>
#include <vector>

#include "tests/support/check.h"

bool namesake_works();

namespace {

struct alignas(16) length {
  explicit length(int whole_metres) : metres(whole_metres) {}
  const int metres;
};

length extend(length start, std::reference_wrapper<const int> step) { return length(start.metres + step); }
FILCH_TASK(length, extend, length, std::reference_wrapper<const int>);

}  // namespace

static int work(int number) { return 2 * number; }
FILCH_TASK(int, work, int);

int main() {
  const int step = 3;
  filch_task(extend) extended;
  static_assert(alignof(filch_task(extend)) == alignof(length));
  filch_spawn(extend, &extended, length(4), step);
  CHECK(filch_sync(extend, &extended).metres == 7);

  std::vector<filch_task(work)> records(100);
  for (filch_task(work) &record : records) filch_spawn(work, &record, 21);
  CHECK(namesake_works());
  for (filch_task(work) &record : records) CHECK(filch_sync(work, &record) == 42);
}
