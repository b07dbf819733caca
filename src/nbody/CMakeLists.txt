if(NBODYMARK_HAS_CUDA)
  set(gpu_part backends/cuda)
else()
  set(gpu_part SOURCES backends/gpu_backends_absent.cpp)
endif()
nbodymark_module(nbody FOLDERS input engine backends verify run results ${gpu_part}
  PUBLIC nbodymark::diagnose nbodymark::power nbodymark::session nbodymark::transport
  PRIVATE nbodymark::cpu_kernels nbodymark::report)
