# Each of these needs a library that the other examples do not, so it is built only when it is named.
set(FILCH_CLIENT_EXAMPLES "" CACHE STRING "Examples that use other libraries: any of fftw, jxl and mpi")

function(filch_client_example name directory)
  filch_example_program(example_${name} ../${directory} ${name} ${ARGN})
endfunction()

foreach(client IN LISTS FILCH_CLIENT_EXAMPLES)
  if(client STREQUAL fftw)
    pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
    find_library(FFTW_THREADS fftw3_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
    filch_client_example(fftw bin SOURCES trial.c LIBRARIES ${FFTW_THREADS} PkgConfig::FFTW)
  elseif(client STREQUAL jxl)
    pkg_check_modules(JXL REQUIRED IMPORTED_TARGET libjxl libjxl_threads)
    filch_client_example(jxl bin SOURCES trial.c LIBRARIES PkgConfig::JXL)
  elseif(client STREQUAL mpi)
    pkg_check_modules(MPI REQUIRED IMPORTED_TARGET ompi-c)
    filch_client_example(mpi_uts clients
      SOURCES rank_cpus.c ../uts_tree.c LIBRARIES PkgConfig::MPI PkgConfig::NETTLE m)
    configure_file(mpi ../bin/mpi COPYONLY)
  else()
    message(FATAL_ERROR "FILCH_CLIENT_EXAMPLES may name fftw, jxl and mpi, but not '${client}'")
  endif()
endforeach()
