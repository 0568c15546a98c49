pkg_check_modules(GLIB QUIET IMPORTED_TARGET glib-2.0)
if(NOT GLIB_FOUND)
  add_missing_contender(gthreadpool libglib2.0-dev)
  return()
endif()

add_contender(gthreadpool VERSION ${GLIB_VERSION} SOURCES adapter.c ${pool_kernels} LIBRARIES PkgConfig::GLIB)
