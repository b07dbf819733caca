if(NBODYMARK_HAS_CUDA)
  set(gpu_part cuda)
else()
  set(gpu_part SOURCES gpus_absent.cpp)
endif()
nbodymark_module(health FOLDERS . checks gpu inventory ${gpu_part}
  PUBLIC nbodymark::nbody
  PRIVATE nbodymark::cpu_kernels nbodymark::power nbodymark::report nbodymark::sweep)
