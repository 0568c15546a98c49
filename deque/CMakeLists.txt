add_library(filch_deque OBJECT owner.c ring.c thief.c)
filch_library_options(filch_deque)
target_include_directories(filch_deque INTERFACE ${filch_SOURCE_DIR} ${filch_SOURCE_DIR}/include)
