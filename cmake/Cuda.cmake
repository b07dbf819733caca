# CUDA and NCCL are used if they are found. Sets NBODYMARK_HAS_CUDA and NBODYMARK_HAS_NCCL.
option(NBODYMARK_CUDA "Build the GPU backends if there is a CUDA compiler" ON)
option(NBODYMARK_NCCL "Build the NCCL transport if there is NCCL" ON)

if(NBODYMARK_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT NBODYMARK_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "GPU backends: none")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Code for X.0 runs on every X.y. The driver compiles PTX for the rest: 90's for sm_110, and the
  # newest for GPUs to come.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_code)
  foreach(architecture 75-real 80-real 90 100-real 120)
    string(REPLACE "-real" "" number ${architecture})
    if(known_code MATCHES "sm_${number}\n")
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(WARNING "GPU backends: none, because CUDA ${CMAKE_CUDA_COMPILER_VERSION} is before 12")
  return()
endif()
find_package(CUDAToolkit REQUIRED)
set(NBODYMARK_HAS_CUDA ON)

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which does not know that nvcc has C++20
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
endif()
# Without contraction the exact kernel has the CPU's bits.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;--expt-relaxed-constexpr>"
                    $<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills>)

if(NBODYMARK_NCCL)
  set(nccl_roots $ENV{NCCL_ROOT} $ENV{NCCL_HOME} ${CUDAToolkit_BIN_DIR}/..)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nccl_roots} PATH_SUFFIXES include)
  find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${nccl_roots} PATH_SUFFIXES lib lib64)
endif()
if(NBODYMARK_NCCL AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  set(NBODYMARK_HAS_NCCL ON)
  message(STATUS "GPU backends: CUDA and NCCL")
else()
  message(STATUS "GPU backends: CUDA, without NCCL (set NCCL_ROOT)")
endif()
