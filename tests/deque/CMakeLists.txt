filch_add_test(NAME deque SOURCES property_test.c ring_memory.c ring_test.c sharing_test.c LIBRARIES filch_deque)
target_link_options(deque_test PRIVATE LINKER:--wrap=aligned_alloc,--wrap=free)
filch_add_test(NAME deque_standalone SOURCES standalone_test.c LIBRARIES filch::deque filch_platform)

add_subdirectory(concurrent)
