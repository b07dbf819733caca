nbodymark_module(cpu_kernels SOURCES cpu/kernels.cpp PRIVATE hwy::hwy)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Interleaves the rows' dependency chains, which GCC otherwise emits one after another on x86.
  target_compile_options(nbodymark_cpu_kernels PRIVATE -fschedule-insns -fsched-pressure)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # In GCC 12 that pass gives an SVE load the next iteration's index, where a loop also looks ahead.
    target_compile_options(nbodymark_cpu_kernels PRIVATE -fno-ivopts)
  endif()
endif()

if(NBODYMARK_HAS_CUDA)
  nbodymark_module(cuda_kernels
    SOURCES cuda/direct.cu cuda/ordered.cu cuda/peak.cu cuda/symmetric.cu cuda/update.cu
    PUBLIC CUDA::cudart_static)
endif()
