include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(MPI_T_cvar_get_index mpi.h NBODYMARK_HAS_MPI_T)
if(NBODYMARK_HAS_MPI_T)
  set(mpi_t_part mpi_t/control_variables.cpp)
else()
  set(mpi_t_part mpi_t/control_variables_absent.cpp)
endif()
nbodymark_module(tune FOLDERS . guidelines rules libraries SOURCES ${mpi_t_part}
  PUBLIC nbodymark::sweep PRIVATE MPI::MPI_CXX nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

if(NBODYMARK_HAS_NCCL)
  # --tune finds it in ../lib from its own program, in a build and in an install.
  add_library(nccl-tuner-nbodymark MODULE nccl_plugin/plugin.cpp)
  target_include_directories(nccl-tuner-nbodymark PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(nccl-tuner-nbodymark PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(nbodymark_tune nccl-tuner-nbodymark)
  install(TARGETS nccl-tuner-nbodymark DESTINATION lib)
endif()
