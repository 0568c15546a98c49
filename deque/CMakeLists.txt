# The statuses' text is here, in the lowest layer, because both libraries give statuses.
add_library(filch_deque OBJECT owner.c ring.c status.c thief.c)
filch_library_options(filch_deque)
target_include_directories(filch_deque INTERFACE ${filch_SOURCE_DIR} ${filch_SOURCE_DIR}/include)

add_library(filch-deque standalone.c $<TARGET_OBJECTS:filch_deque>)
filch_public_library(filch-deque deque)
