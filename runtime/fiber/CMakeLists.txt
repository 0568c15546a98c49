add_library(filch_fiber OBJECT
  assignment.c
  carrier.c
  carrier_threads.c
  channel.c
  descriptors.c
  fiber.c
  fiber_cache.c
  fiber_set.c
  future_waits.c
  helping.c
  hosting.c
  job_stack.c
  reactor.c
  stalls.c
  stolen_waits.c
  syncs.c
  waits.c)
filch_library_options(filch_fiber)

# Fibers use what a shared library hides, so there they are part of it, in pages that other programs never touch.
if(BUILD_SHARED_LIBS)
  target_sources(filch PRIVATE $<TARGET_OBJECTS:filch_fiber>)
  add_library(filch-fiber INTERFACE)
else()
  add_library(filch-fiber $<TARGET_OBJECTS:filch_fiber>)
  set_target_properties(filch-fiber PROPERTIES LINKER_LANGUAGE C)
endif()
target_link_libraries(filch-fiber INTERFACE filch)
set_target_properties(filch-fiber PROPERTIES EXPORT_NAME fiber)
add_library(filch::fiber ALIAS filch-fiber)
