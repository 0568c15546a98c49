# No client is linked, which shows that the core stands without them.
set(core filch_deque filch_platform filch_scheduler filch_observe)

filch_add_test(NAME core
  SOURCES
    config_test.c
    context_test.c
    counters_test.c
    environment_test.c
    identity_test.c
    join_rule_test.c
    recursion_test.c
    runtime_test.c
    serial_test.c
    signature_test.c
    sleep_test.c
    stealable_test.c
    sync_order_test.c
    worker_thread_test.c
  LIBRARIES ${core})

add_test(NAME core_headers_c COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers/check.sh ${CMAKE_C_COMPILER} c c11)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_test(NAME core_headers_cxx COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers/check.sh ${CMAKE_CXX_COMPILER} c++ c++17)
  add_executable(core_usage_cxx headers/usage.cpp)
  filch_compile_options(core_usage_cxx)
  target_link_libraries(core_usage_cxx PRIVATE ${core})
  add_test(NAME core_usage_cxx COMMAND core_usage_cxx)
endif()
