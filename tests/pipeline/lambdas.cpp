// A pipeline in C++, with lambdas as callbacks and objects as buffers.
#include <filch/filch.h>

#include <array>
#include <string>

int main() {
  struct totals {
    int made = 0;
    std::string text;
  } all;
  const auto source = [](void *item, bool *is_end, void *context) {
    const int number = static_cast<totals *>(context)->made++;
    *is_end = number == 12;
    *static_cast<std::string *>(item) = std::to_string(number);
    return 0;
  };
  const auto punctuate = [](void *item, void * /*context*/) {
    *static_cast<std::string *>(item) += ",";
    return 0;
  };
  const auto append = [](void *item, void *context) {
    static_cast<totals *>(context)->text += *static_cast<std::string *>(item);
    return 0;
  };
  const filch_stage stages[] = {{punctuate, FILCH_STAGE_PARALLEL}, {append, FILCH_STAGE_SERIAL}};
  std::array<std::string, 4> items;
  const filch_status status = filch_parallel_pipeline(items.data(), items.size(), sizeof(std::string), source, stages,
                                                      2, nullptr, &all, nullptr);
  return status == FILCH_OK && all.text == "0,1,2,3,4,5,6,7,8,9,10,11," ? 0 : 1;
}
