/* Filters pass pointers, for which oneTBB allocates nothing. The last stage is in order, so a ring of buffers is safe.
 */
#include <oneapi/tbb/parallel_pipeline.h>

#include "adapter.h"
#include "perf/host/pipeline_contender.h"

void run_pipeline(pipeline_item *items, size_t stage_pairs) {
  using tbb::filter_mode;
  using item = pipeline_item *;
  size_t made = 0;
  const auto source = [&](tbb::flow_control &control) {
    pipeline_item *const next = &items[made++ % PIPELINE_CAPACITY];
    bool is_end = false;
    make_item(next, &is_end, nullptr);
    if (is_end) control.stop();
    return next;
  };
  const auto parallel = tbb::make_filter<item, item>(filter_mode::parallel, [](item self) {
    step_in_parallel(self, nullptr);
    return self;
  });
  const auto serial = tbb::make_filter<item, item>(filter_mode::serial_in_order, [](item self) {
    step_in_order(self, nullptr);
    return self;
  });
  const auto last =
      tbb::make_filter<item, void>(filter_mode::serial_in_order, [](item self) { step_in_order(self, nullptr); });

  auto chain = tbb::make_filter<void, item>(filter_mode::serial_in_order, source) & parallel;
  for (size_t pair = 1; pair < stage_pairs; pair++) chain = chain & serial & parallel;
  run_in_arena([&] { tbb::parallel_pipeline(PIPELINE_CAPACITY, chain & last); });
}
