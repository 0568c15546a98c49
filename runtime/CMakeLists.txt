find_package(Threads REQUIRED)
add_subdirectory(platform)

add_library(filch $<TARGET_OBJECTS:filch_deque> $<TARGET_OBJECTS:filch_platform>)
add_library(filch::filch ALIAS filch)
filch_library_options(filch)
set_target_properties(filch PROPERTIES LINKER_LANGUAGE C)
target_include_directories(filch PUBLIC
  $<BUILD_INTERFACE:${filch_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(FILCH_CHECKED)
  target_compile_definitions(filch INTERFACE FILCH_CHECKED)
endif()
if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(filch INTERFACE FILCH_DETAIL_STATIC)
endif()
get_target_property(platform_libraries filch_platform LINK_LIBRARIES)
target_link_libraries(filch PRIVATE ${platform_libraries})

# Each layer is a target of its own, so that tests can link the core without its clients.
function(filch_add_layer name)
  add_library(filch_${name} OBJECT ${ARGN})
  filch_library_options(filch_${name})
  target_sources(filch PRIVATE $<TARGET_OBJECTS:filch_${name}>)
endfunction()

add_subdirectory(scheduler)
add_subdirectory(observe)
add_subdirectory(algorithms)
add_subdirectory(pool)
add_subdirectory(fiber)
