if(NBODYMARK_HAS_CUDA)
  set(gpu_part fabric/cuda)
else()
  set(gpu_part SOURCES fabric/gpu_fabric_absent.cpp)
endif()
nbodymark_module(sweep
  FOLDERS benchmarks timing fabric dialects dialects/imb dialects/nccl dialects/osu pairs replay run ${gpu_part}
  PUBLIC nbodymark::session nbodymark::transport
  PRIVATE MPI::MPI_CXX nbodymark::findings nbodymark::stats nlohmann_json::nlohmann_json)
