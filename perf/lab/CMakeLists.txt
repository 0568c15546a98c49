find_package(PkgConfig REQUIRED)
pkg_check_modules(LAB_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 json-c>=0.15)
find_library(LAB_CSV_LIBRARY csv REQUIRED)
