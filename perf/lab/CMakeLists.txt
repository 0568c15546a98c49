# filch-lab. Each group uses only those above it:
#   text, files, plot, page                  Words, paths, and the output for people.
#   graph, prediction, profile*              What one profile says.
#   sweep_file, curve, choice, sweep_report  What a sweep says.
#   options, process, program, plan, sweep   Running a sweep.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LAB_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 json-c>=0.15)
find_library(LAB_CSV_LIBRARY csv REQUIRED)

add_executable(
  filch-lab
  choice.c
  curve.c
  files.c
  graph.c
  main.c
  options.c
  page.c
  plan.c
  plot.c
  prediction.c
  process.c
  profile.c
  profile_advice.c
  profile_report.c
  program.c
  sweep.c
  sweep_file.c
  sweep_report.c
  text.c)
filch_compile_options(filch-lab)
target_compile_definitions(filch-lab PRIVATE LAB_VERSION="${filch_VERSION}")
# The platform layer counts cores as the library does. The whole library would act on FILCH_PROFILE in the lab itself.
target_link_libraries(filch-lab PRIVATE filch_platform PkgConfig::LAB_LIBRARIES ${LAB_CSV_LIBRARY} m)

if(FILCH_INSTALL)
  install(TARGETS filch-lab)
endif()
