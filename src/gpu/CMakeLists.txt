if(NBODYMARK_HAS_CUDA)
  nbodymark_module(gpu
    SOURCES assignment.cpp handles.cpp queue.cpp
    PUBLIC nbodymark::comm nbodymark::cuda_kernels)
endif()
