filch_add_test(NAME pipeline
  SOURCES
    bad_input_test.c
    errors_test.c
    fixture.c
    flow_test.c
    random_test.c
    serial_test.c
  LIBRARIES filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe filch_algorithms filch_groups filch_pool m)
target_link_options(pipeline_test PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc,--wrap=filch_group_try_to_queue)

if(NOT CMAKE_CXX_COMPILER)
  return()
endif()
add_executable(pipeline_lambdas lambdas.cpp)
filch_compile_options(pipeline_lambdas)
target_link_libraries(pipeline_lambdas PRIVATE filch::filch)
add_test(NAME pipeline.lambdas COMMAND pipeline_lambdas)
set_tests_properties(pipeline.lambdas PROPERTIES TIMEOUT 60)
