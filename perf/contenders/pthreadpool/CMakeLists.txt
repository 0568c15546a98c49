find_library(PTHREADPOOL_LIBRARY pthreadpool)
if(NOT PTHREADPOOL_LIBRARY)
  add_missing_contender(pthreadpool libpthreadpool-dev)
  return()
endif()

add_contender(pthreadpool SOURCES adapter.c ${loop_kernels} LIBRARIES ${PTHREADPOOL_LIBRARY})
