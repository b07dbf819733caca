if(NBODYMARK_HAS_CUDA)
  set(gpu_part backends/cuda)
else()
  set(gpu_part SOURCES backends/gpu_backend_absent.cpp)
endif()
nbodymark_module(sweep
  FOLDERS benchmarks timing check backends frontends frontends/imb frontends/nccl frontends/osu pairs
          replay run ${gpu_part}
  PUBLIC nbodymark::diagnose nbodymark::session nbodymark::transport
  PRIVATE MPI::MPI_CXX nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
