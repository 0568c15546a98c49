filch_library_variant(filch_checked FILCH_CHECKED scheduler lifecycle observe algorithms groups pool)
if(NOT FILCH_CHECKED)
  target_sources(filch_checked PRIVATE
    ${filch_SOURCE_DIR}/runtime/observe/check_unsynced.c ${filch_SOURCE_DIR}/runtime/observe/check_futures.c)
endif()
filch_add_test(NAME checked SOURCES correct_use_test.c misuse_test.c
  LIBRARIES filch_checked filch_deque filch_platform)
