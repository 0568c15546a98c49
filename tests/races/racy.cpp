// Each line with a tag must be named by one report.
#include <filch/filch.h>

#include <mutex>
#include <string>
#include <vector>

namespace {

void push(int index, std::vector<int> *numbers) noexcept { numbers->push_back(index); }  // @push
FILCH_LOOP(push, int, std::vector<int> *);

void push_again(int index, std::vector<int> *numbers) noexcept { numbers->push_back(index); }  // @push_again
FILCH_LOOP(push_again, int, std::vector<int> *);

void append(int /*index*/, std::string *text) noexcept { *text += "text"; }  // @append
FILCH_LOOP(append, int, std::string *);

void set_after_once(int index, int *place) noexcept {
  static std::once_flag once;
  std::call_once(once, [] {});
  *place = index;  // @once
}
FILCH_LOOP(set_after_once, int, int *);

}  // namespace

int main() {
  std::vector<int> first;
  std::vector<int> second;
  std::string text;
  int number = 0;
  filch_for(push, 0, 3, &first);
  filch_for(push_again, 0, 3, &second);
  filch_for(append, 0, 3, &text);
  filch_for(set_after_once, 0, 3, &number);
}
