find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

set(NBODYMARK_SHARED_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Other people's data files, for the tests labelled external")

configure_file(support/settings.cpp.in settings.cpp @ONLY)
nbodymark_module(test_support
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/settings.cpp support/csv.cpp support/scratch.cpp
  PUBLIC nbodymark::table GTest::gmock GTest::gtest_main)

# Helpers that only tests run or load stay out of bin/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

option(NBODYMARK_SLOW_TESTS "Add the tests labelled slow, which need 16 GiB of memory" OFF)

# Suites named External* and Slow* get those labels, and the rest LABEL.
function(nbodymark_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE nbodymark::test_support ${ARG_LIBRARIES})
  target_compile_options(${name} PRIVATE -O1)  # they take longer to compile than to run
  gtest_discover_tests(${name} TEST_FILTER "-External*:Slow*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${ARG_LABEL} TIMEOUT 240)
  gtest_discover_tests(${name} TEST_FILTER "External*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS external TIMEOUT 300)
  if(NBODYMARK_SLOW_TESTS)
    gtest_discover_tests(${name} TEST_FILTER "Slow*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS slow RUN_SERIAL TRUE TIMEOUT 1200)
  endif()
endfunction()

nbodymark_test(unit_tests LABEL unit
  SOURCES report/verdict_test.cpp sweep/pair_matrix_test.cpp sweep/pattern_test.cpp sweep/published_test.cpp
          comm/cores_test.cpp core/core_test.cpp nbody/body_file_test.cpp nbody/device_test.cpp
          nbody/many_cores_test.cpp
          nbody/plummer_test.cpp power/sensors_test.cpp report/slow_copies_test.cpp
          sweep/tuning_search_test.cpp table/table_test.cpp
          core/credentials_test.cpp nbody/physical_units_test.cpp table/result_edits_test.cpp
          results/load_test.cpp
  LIBRARIES nbodymark::report nbodymark::tune nbodymark::nbody nbodymark::cpu_kernels)

# Without the support library, so that scripts/arm-check has little to cross-compile.
add_executable(kernel_tests kernels/kernels_test.cpp)
target_link_libraries(kernel_tests PRIVATE nbodymark::cpu_kernels GTest::gtest_main)
target_compile_options(kernel_tests PRIVATE -O1)
gtest_discover_tests(kernel_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit)

nbodymark_test(report_tests LABEL report
  SOURCES report/comparison_test.cpp report/forecast_test.cpp
          report/gates_test.cpp report/health_test.cpp report/logs_test.cpp report/model_test.cpp
          report/osu_endings_test.cpp report/peer_logs_test.cpp report/report_test.cpp
          report/network_test.cpp report/public_nights_test.cpp report/study_plots_test.cpp
  LIBRARIES nbodymark::report nlohmann_json::nlohmann_json)

nbodymark_module(faulty_backends SOURCES nbody/faulty_backends.cpp PUBLIC nbodymark::nbody)
nbodymark_executable(faulty-nbodymark nbody/faulty_nbodymark.cpp nbodymark::nbody_main
                     nbodymark::faulty_backends)
add_library(fake_nvml MODULE power/fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/nvml)
add_library(mpi_faults MODULE sweep/mpi_faults.cpp)
target_link_libraries(mpi_faults PRIVATE MPI::MPI_CXX)
add_library(subtle_faults MODULE sweep/subtle_faults.cpp)
target_link_libraries(subtle_faults PRIVATE MPI::MPI_CXX)
add_library(one_sided_faults MODULE sweep/one_sided_faults.cpp)
target_link_libraries(one_sided_faults PRIVATE MPI::MPI_CXX)
add_library(virtual_clock MODULE timing/virtual_clock.cpp)
target_link_libraries(virtual_clock PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
add_library(tiring_mpi MODULE sweep/tiring_mpi.cpp)
target_link_libraries(tiring_mpi PRIVATE MPI::MPI_CXX)
add_library(uneven_mpi MODULE sweep/uneven_mpi.cpp)
target_link_libraries(uneven_mpi PRIVATE MPI::MPI_CXX)
add_library(slow_mpi MODULE sweep/slow_mpi.cpp)
target_link_libraries(slow_mpi PRIVATE MPI::MPI_CXX)
nbodymark_executable(legal-calls sweep/legal_calls.cpp MPI::MPI_CXX)
nbodymark_executable(tuning-probe sweep/tuning_probe.cpp nbodymark::tune MPI::MPI_CXX)
add_library(stalls MODULE session/stalls.cpp)
target_link_libraries(stalls PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
add_library(no_locks MODULE table/no_locks.cpp)
nbodymark_test(program_tests LABEL mpi
  SOURCES sweep/layout_test.cpp sweep/sweep_test.cpp nbody/copies_test.cpp
          nbody/driver_test.cpp nbody/files_test.cpp nbody/interruption_test.cpp
          nbody/variants_test.cpp nbody/own_bodies_test.cpp nbody/scaling_study_test.cpp
          nbody/physics_test.cpp nbody/verification_test.cpp power/driver_power_test.cpp
          comm/launch_test.cpp comm/placement_test.cpp
          released/promises_test.cpp timing/known_times_test.cpp timing/peer_times_test.cpp
          session/result_files_test.cpp sweep/library_faults_test.cpp
          session/hangs_test.cpp sweep/checks_test.cpp sweep/peer_names_test.cpp
          sweep/tuning_test.cpp sweep/one_sided_test.cpp
  LIBRARIES nbodymark::schema)

# Two types of one name in different modules would link without a word, and share their functions.
# In one file, they do not compile.
if(NBODYMARK_HAS_NCCL)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp
       ${PROJECT_SOURCE_DIR}/src/*.hpp ${PROJECT_SOURCE_DIR}/bench/*.hpp)
  list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN headers "" headers)
  file(CONFIGURE OUTPUT all_headers.cpp CONTENT "@headers@" @ONLY)
  nbodymark_module(all_headers SOURCES ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp
    PRIVATE nbodymark::gpu Eigen3::Eigen MPI::MPI_CXX)
  target_include_directories(nbodymark_all_headers SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
endif()

add_subdirectory(health)
add_subdirectory(parsers)
add_subdirectory(profile)
if(NBODYMARK_HAS_CUDA)
  add_subdirectory(gpu)
endif()
