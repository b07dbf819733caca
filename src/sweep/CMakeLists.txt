if(NBODYMARK_HAS_CUDA)
  set(gpu_part fabric/cuda)
else()
  set(gpu_part SOURCES fabric/gpu_fabric_absent.cpp)
endif()
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(MPI_T_cvar_get_index mpi.h NBODYMARK_HAS_MPI_T)
if(NBODYMARK_HAS_MPI_T)
  set(mpi_t_part tuning/mpi_t/control_variables.cpp)
else()
  set(mpi_t_part tuning/mpi_t/control_variables_absent.cpp)
endif()
nbodymark_module(sweep
  FOLDERS benchmarks timing check fabric dialects dialects/imb dialects/nccl dialects/osu pairs replay run
          tuning tuning/guidelines tuning/rules tuning/libraries ${gpu_part}
  SOURCES ${mpi_t_part}
  PUBLIC nbodymark::session nbodymark::transport
  PRIVATE MPI::MPI_CXX nbodymark::findings nbodymark::stats nlohmann_json::nlohmann_json
          ${CMAKE_DL_LIBS})

if(NBODYMARK_HAS_NCCL)
  # --tune finds it in ../lib from its own program, in a build and in an install.
  add_library(nccl-tuner-nbodymark MODULE tuning/nccl_plugin/plugin.cpp)
  target_include_directories(nccl-tuner-nbodymark PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(nccl-tuner-nbodymark PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(nbodymark_sweep nccl-tuner-nbodymark)
  install(TARGETS nccl-tuner-nbodymark DESTINATION lib)
endif()
