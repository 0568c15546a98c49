// A correct C++ program, which must have no reports. It exits with 7.
#include <filch/filch.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

struct state {
  std::shared_ptr<std::string> text = std::make_shared<std::string>(40, 'x');
  std::vector<std::shared_ptr<std::string>> owners;
  std::shared_mutex lock;
  std::map<int, std::string> names;
  std::once_flag once;
  size_t width = 0;
  std::atomic<size_t> total{0};
};

void use_library(int index, state *shared) noexcept {
  const std::shared_ptr<std::string> last_owner = std::move(shared->owners[static_cast<size_t>(index)]);
  std::vector<int> numbers;
  while (numbers.size() < 40) numbers.push_back(index);
  try {
    if (index % 10 == 0) throw std::runtime_error(std::to_string(index) + *last_owner);
  } catch (const std::exception &error) {
    numbers[0] = static_cast<unsigned char>(error.what()[0]);
  }
}
FILCH_LOOP(use_library, int, state *);

void use_statics(int index, state *shared) noexcept {
  static const std::vector<size_t> ones(100, 1);
  std::call_once(shared->once, [shared] { shared->width = 1; });
  shared->total.fetch_add(ones[static_cast<size_t>(index) % 100] * shared->width, std::memory_order_relaxed);
}
FILCH_LOOP(use_statics, int, state *);

void use_thread_buffer(int index) noexcept {
  thread_local std::vector<int> buffer;
  buffer.assign(static_cast<size_t>(index) % 50, index);
}
FILCH_LOOP(use_thread_buffer, int);

void use_lock(int index, state *shared) noexcept {
  const std::unique_lock<std::shared_mutex> guard(shared->lock);
  shared->names[index % 20] += 'x';
}
FILCH_LOOP(use_lock, int, state *);

}  // namespace

int main() {
  constexpr int count = 500;
  state shared;
  shared.owners.assign(count, shared.text);
  shared.text.reset();
  filch_for(use_library, 0, count, &shared);
  filch_for(use_statics, 0, count, &shared);
  filch_for(use_thread_buffer, 0, count);
  std::thread other([&shared] { filch_for(use_lock, 0, count, &shared); });
  filch_for(use_lock, 0, count, &shared);
  other.join();
  return shared.total == count && shared.names[0].size() == count / 10 ? 7 : 1;
}
