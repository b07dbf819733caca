nbodymark_module(cpu_kernels SOURCES cpu/kernels.cpp PRIVATE hwy::hwy)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # Interleaving the rows spills their sums there.
    target_compile_options(nbodymark_cpu_kernels PRIVATE -fno-schedule-insns)
  else()
    # Interleaves the rows' dependency chains, which GCC otherwise emits one after another.
    target_compile_options(nbodymark_cpu_kernels PRIVATE -fschedule-insns -fsched-pressure)
  endif()
endif()

if(NBODYMARK_HAS_CUDA)
  nbodymark_module(cuda_kernels
    SOURCES cuda/direct.cu cuda/ordered.cu cuda/peak.cu cuda/symmetric.cu cuda/update.cu
            cuda/words.cu
    PUBLIC CUDA::cudart_static)
endif()
