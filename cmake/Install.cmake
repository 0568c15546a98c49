option(FILCH_INSTALL "Install the libraries, their headers and their package files" ${PROJECT_IS_TOP_LEVEL})
if(NOT FILCH_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/filch)

# The paths in a .pc file start from the file itself, so that an installed tree can be moved.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(filch_install_pc pc_name pc_cflags)
  list(JOIN ARGN " " pc_libs)
  configure_file(cmake/filch.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(DIRECTORY include/filch TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
configure_file(cmake/filch-config.cmake.in filch-config.cmake @ONLY)
write_basic_package_version_file(filch-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/filch-config.cmake ${PROJECT_BINARY_DIR}/filch-config-version.cmake
        DESTINATION ${config_directory})

install(TARGETS filch-deque EXPORT filch-deque-targets)
install(EXPORT filch-deque-targets NAMESPACE filch:: DESTINATION ${config_directory})
filch_install_pc(filch-deque "" -lfilch-deque)
if(FILCH_DEQUE_ONLY)
  return()
endif()

install(TARGETS filch filch-fiber EXPORT filch-targets)
install(EXPORT filch-targets NAMESPACE filch:: DESTINATION ${config_directory})
install(FILES runtime/observe/filch-gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/filch)

# What hwloc's archive needs in turn, for a fully static program. A library that has no archive is left out, as libudev
# is on Debian, since it could only make the link fail.
function(filch_find_static_hwloc_flags result)
  list(TRANSFORM FILCH_HWLOC_STATIC_LIBRARY_DIRS PREPEND -L OUTPUT_VARIABLE flags)
  foreach(name IN LISTS FILCH_HWLOC_STATIC_LIBRARIES)
    find_library(archive_of_${name} lib${name}.a HINTS ${FILCH_HWLOC_STATIC_LIBRARY_DIRS} NO_CACHE)
    if(archive_of_${name})
      list(APPEND flags -l${name})
    endif()
  endforeach()
  list(JOIN flags " " flags)
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# An archive's dependencies go in Libs, so that it links with or without --static. They are flags and not a Requires
# line, because --static would then add hwloc's own -ludev, which Debian does not install with it.
set(flags "")
set(libraries -lfilch)
set(fiber_library "")
if(NOT BUILD_SHARED_LIBS)
  set(flags -DFILCH_DETAIL_STATIC)
  list(APPEND libraries ${FILCH_HWLOC_LDFLAGS} -pthread -ldl -lm)
  filch_find_static_hwloc_flags(pc_private_libs)
  set(fiber_library -lfilch-fiber)
endif()
if(FILCH_CHECKED)
  string(APPEND flags " -DFILCH_CHECKED")
endif()
filch_install_pc(filch "${flags}" ${libraries})
filch_install_pc(filch-fiber "${flags}" ${fiber_library} ${libraries})

if(TARGET filch-races)
  install(TARGETS filch-races EXPORT filch-targets)
  install(FILES ${PROJECT_BINARY_DIR}/races/races.specs ${PROJECT_BINARY_DIR}/races/races.flags
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/filch)
  get_target_property(races_flags filch-races FILCH_PC_CFLAGS)
  get_target_property(races_libraries filch-races FILCH_PC_LIBS)
  list(APPEND races_libraries ${fiber_library} ${libraries} -pthread -ldl -lm)
  list(REMOVE_DUPLICATES races_libraries)
  filch_install_pc(filch-races "${flags} ${races_flags}" ${races_libraries})
endif()
