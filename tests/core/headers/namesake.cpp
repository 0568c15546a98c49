// A static task that has the name of one in records.cpp, and a larger record.
#include <filch/filch.h>

#include <vector>

static int64_t work(int64_t first, int64_t second, int64_t third) { return first + second + third; }
FILCH_TASK(int64_t, work, int64_t, int64_t, int64_t);

bool namesake_works() {
  std::vector<filch_task(work)> records(100);
  for (size_t i = 0; i < records.size(); i++) filch_spawn(work, &records[i], static_cast<int64_t>(i), 1, 2);
  int64_t total = 0;
  for (filch_task(work) &record : records) total += filch_sync(work, &record);
  return total == 4950 + 300;
}
