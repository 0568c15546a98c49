set_target_properties(filch PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

option(FILCH_INSTALL "Install the library, its headers and its package files" ${PROJECT_IS_TOP_LEVEL})
if(NOT FILCH_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
get_target_property(library_type filch TYPE)
set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/filch)
set(pc_directory ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(TARGETS filch filch-fiber EXPORT filch-targets)
install(DIRECTORY include/filch TYPE INCLUDE)
install(EXPORT filch-targets NAMESPACE filch:: DESTINATION ${config_directory})

configure_file(cmake/filch-config.cmake.in filch-config.cmake @ONLY)
write_basic_package_version_file(filch-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/filch-config.cmake ${PROJECT_BINARY_DIR}/filch-config-version.cmake
        DESTINATION ${config_directory})

# The paths in filch.pc start from the file itself, so that an installed tree can be moved.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# An archive's dependencies go in Libs, so that it links with or without --static. They are flags and not a Requires
# line, because --static would then add hwloc's own -ludev, which Debian does not install with it.
set(pc_libs -lfilch)
if(library_type STREQUAL STATIC_LIBRARY)
  set(pc_cflags -DFILCH_DETAIL_STATIC)
  list(APPEND pc_libs ${FILCH_HWLOC_LDFLAGS} -pthread -lm)
endif()
if(FILCH_CHECKED)
  string(APPEND pc_cflags " -DFILCH_CHECKED")
endif()
list(JOIN pc_libs " " pc_libs)
configure_file(cmake/filch.pc.in filch.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/filch.pc DESTINATION ${pc_directory})
