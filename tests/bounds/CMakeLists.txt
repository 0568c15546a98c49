add_executable(bounds main.c stacks.c steals.c wakeups.c)
filch_compile_options(bounds)
target_link_libraries(bounds PRIVATE filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe Threads::Threads)
target_link_options(bounds PRIVATE LINKER:--wrap=filch_futex_wake)

add_test(NAME bounds COMMAND bounds)
set_tests_properties(bounds PROPERTIES TIMEOUT 300)
