set(layers filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe filch_algorithms)

filch_add_test(NAME typed SOURCES order_test.c sharing_test.c LIBRARIES ${layers} m)
target_link_options(typed_test PRIVATE -Wl,--wrap=aligned_alloc,--wrap=filch_clock_ticks,--wrap=filch_broadcast_run)

function(add_typed_program name source)
  add_executable(typed_${name} ${source})
  filch_compile_options(typed_${name})
  target_compile_options(typed_${name} PRIVATE -Wno-psabi ${ARGN})
  target_link_libraries(typed_${name} PRIVATE filch::filch)
  add_test(NAME typed.${name} COMMAND typed_${name})
  set_tests_properties(typed.${name} PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
endfunction()

add_typed_program(properties properties.c)
add_typed_program(properties_serial properties.c -DFILCH_SERIAL -O1)

# Fused multiply-adds are the default on aarch64. On x86-64 they need a flag, and a processor that has them.
set(fusing)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND fusing -ffp-contract=fast)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND fusing -mfma)
endif()
add_typed_program(fused fused.c ${fusing})

if(CMAKE_CXX_COMPILER)
  add_typed_program(properties_cxx properties.cpp)
endif()
