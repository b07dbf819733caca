# Beside the programs, so that it travels with them to a machine with a GPU.
nbodymark_test(nbodymark-gpu-tests LABEL gpu
  SOURCES kernels_test.cpp real_gpu_test.cpp
  LIBRARIES nbodymark::nbody nbodymark::sweep)
set_target_properties(nbodymark-gpu-tests PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

nbodymark_test(gpu_model_tests LABEL unit SOURCES model_test.cpp LIBRARIES nbodymark::nbody)

# The stand-in's objects come first on a link line, so they replace the real kernels and runtime.
set(kernel_sources kernels/cuda/direct.cu kernels/cuda/ordered.cu kernels/cuda/peak.cu
                   kernels/cuda/symmetric.cu kernels/cuda/update.cu kernels/cuda/words.cu
                   src/sweep/backends/cuda/pattern_kernels.cu)

# Compiles SOURCE as C++. With FIND and PUT, it compiles a copy in which one is swapped for the other.
function(kernel_on_cpu name source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "FIND;PUT" "OPTIONS")
  set(text "#include \"${source}\"\n")
  if(ARG_FIND)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${source})
    file(READ ${PROJECT_SOURCE_DIR}/${source} original)
    string(REPLACE "${ARG_FIND}" "${ARG_PUT}" text "${original}")
    if(text STREQUAL original)
      message(FATAL_ERROR "${source} no longer holds ${ARG_FIND}")
    endif()
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include \"tests/gpu/cuda_on_cpu.hpp\"\n@text@" @ONLY)
  stand_in_objects(${name} "${ARG_OPTIONS}" ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()

function(stand_in_objects name options)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(${name} PRIVATE -O1 -Wno-unknown-pragmas ${options})
endfunction()

set(plain_options "")
set(thread_options -g1 -fsanitize=thread)
set(address_options -g1 -fsanitize=address)
stand_in_objects(stand_in_cuda "" stand_in_cuda.cpp stand_in_faults.cpp)
foreach(kind plain thread address)
  stand_in_objects(${kind}_threads "${${kind}_options}" stand_in_threads.cpp)
  set(${kind}_objects stand_in_cuda ${kind}_threads)
  foreach(source ${kernel_sources})
    get_filename_component(stem ${source} NAME_WE)
    kernel_on_cpu(${kind}_${stem} ${source} OPTIONS ${${kind}_options})
    list(APPEND ${kind}_objects ${kind}_${stem})
  endforeach()
endforeach()

add_library(kernels_test OBJECT kernels_test.cpp)
target_link_libraries(kernels_test PUBLIC nbodymark::test_support nbodymark::nbody)

# Without address randomisation, which the sanitizers of GCC 12 cannot always map around.
function(sanitized_test name kind filter)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE kernels_test ${ARGN} -fsanitize=${kind})
  add_test(NAME ${name} COMMAND setarch -R $<TARGET_FILE:${name}> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES LABELS stand-in TIMEOUT 600
                                          ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endfunction()

sanitized_test(kernels_under_thread_sanitizer thread "*-*SeveralTiles:*Updates*" ${thread_objects})
sanitized_test(kernels_under_address_sanitizer address "*" ${address_objects})

set(packed_objects ${address_objects})
foreach(stem direct symmetric)
  kernel_on_cpu(packed_${stem} kernels/cuda/${stem}.cu
                OPTIONS ${address_options} -DNBODYMARK_TEST_PACKED)
  list(TRANSFORM packed_objects REPLACE address_${stem} packed_${stem})
endforeach()
sanitized_test(kernels_packed_as_for_blackwell address "*MatchThePlain*-*SeveralTiles"
               ${packed_objects})

function(mutant_test name kind stem find put report)
  kernel_on_cpu(${name}_kernel kernels/cuda/${stem}.cu FIND "${find}" PUT "${put}"
                OPTIONS ${${kind}_options})
  list(REMOVE_ITEM ${kind}_objects ${kind}_${stem})
  sanitized_test(${name} ${kind} "*AwkwardSizes" ${name}_kernel ${${kind}_objects})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${report}")
endfunction()

mutant_test(a_removed_barrier_is_caught thread direct "__syncthreads()" "" "Sanitizer: data race")
mutant_test(a_wrong_offset_is_caught address symmetric "side) + at" "side) + at + 1"
            "Sanitizer: heap-buffer-overflow")

if(NBODYMARK_HAS_NCCL)
  # It is loaded as NCCL is, and finds the rest of the stand-in in the program.
  set(nccl_folder ${PROJECT_BINARY_DIR}/tests/nccl)
  add_library(stand_in_nccl MODULE stand_in_nccl.cpp)
  target_include_directories(stand_in_nccl PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(stand_in_nccl SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                                                          ${NCCL_INCLUDE_DIR})
  target_compile_options(stand_in_nccl PRIVATE -O1)
  target_link_libraries(stand_in_nccl PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
  set_target_properties(stand_in_nccl PROPERTIES OUTPUT_NAME nccl SUFFIX .so.2
                                                 LIBRARY_OUTPUT_DIRECTORY ${nccl_folder})
  stand_in_objects(stand_in_mpi "" stand_in_mpi.cpp)
  target_link_libraries(stand_in_mpi PUBLIC MPI::MPI_CXX ${CMAKE_DL_LIBS})

  # The real CUDA runtime loads this one as it does NVIDIA's driver.
  add_library(stand_in_driver MODULE stand_in_driver.cpp)
  set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/driver)

  # The old kind of run path comes before LD_LIBRARY_PATH, which may lead to the real NCCL.
  function(stand_in_program name library)
    nbodymark_executable(stand-in-${name} ${PROJECT_SOURCE_DIR}/bench/${name}.cpp ${plain_objects}
                         stand_in_mpi ${library} -Wl,--disable-new-dtags)
    set_target_properties(stand-in-${name} PROPERTIES ENABLE_EXPORTS ON BUILD_RPATH ${nccl_folder})
    add_dependencies(stand-in-${name} stand_in_nccl)
  endfunction()
  stand_in_program(nbodymark nbodymark::nbody_main)
  stand_in_program(sweep nbodymark::sweep_main)
  stand_in_program(health nbodymark::health_main)
  nbodymark_test(gpu_host_tests LABEL mpi-stand-in
                 SOURCES host_code_test.cpp outside_facts_test.cpp nccl_tuning_test.cpp
                         ../health/gpu_test.cpp)
  target_include_directories(gpu_host_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                                                           ${NCCL_INCLUDE_DIR})
endif()
