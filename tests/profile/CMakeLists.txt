find_package(Threads REQUIRED)
nbodymark_executable(sample-app sample_app.cpp MPI::MPI_CXX Threads::Threads)
add_library(another_mpi MODULE another_mpi.cpp)

# It is never started, so it needs no static C library.
add_executable(static-app another_mpi.cpp)
target_link_options(static-app PRIVATE -static -nostdlib -Wl,--entry=PMPI_Comm_size)

# The Fortran samples are built by the MPI's own wrapper, and their test is skipped without one.
string(REGEX REPLACE "mpi(cxx|c\\+\\+|CC)([^/]*)$" "mpif90\\2" fortran "${MPI_CXX_COMPILER}")
execute_process(COMMAND ${fortran} --version RESULT_VARIABLE lacks_fortran OUTPUT_QUIET ERROR_QUIET)
if(NOT lacks_fortran AND NOT fortran STREQUAL MPI_CXX_COMPILER)
  foreach(binding MPIF_H MPI MPI_F08)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fortran-app-${binding})
    add_custom_command(OUTPUT ${program} DEPENDS sample_app.F90
      COMMAND ${fortran} -w -D${binding} ${CMAKE_CURRENT_SOURCE_DIR}/sample_app.F90 -o ${program})
    add_custom_target(fortran-app-${binding}-program ALL DEPENDS ${program})
  endforeach()
endif()

nbodymark_test(profile_tests LABEL mpi SOURCES profile_test.cpp)
nbodymark_test(whatif_tests LABEL report SOURCES whatif_test.cpp)
