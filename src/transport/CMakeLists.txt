nbodymark_module(transport
  SOURCES mpi_transport.cpp
  PUBLIC nbodymark::comm
  PRIVATE MPI::MPI_CXX)

if(NBODYMARK_HAS_CUDA)
  target_sources(nbodymark_transport PRIVATE cuda_mpi_transport.cpp)
  target_link_libraries(nbodymark_transport PUBLIC nbodymark::gpu PRIVATE ${CMAKE_DL_LIBS})
endif()
if(NBODYMARK_HAS_NCCL)
  target_sources(nbodymark_transport PRIVATE nccl_library.cpp nccl_transport.cpp)
  target_include_directories(nbodymark_transport SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  # The library is loaded at run time. This puts its folder on the programs' run path.
  get_filename_component(nccl_folder ${NCCL_LIBRARY} DIRECTORY)
  target_link_directories(nbodymark_transport INTERFACE ${nccl_folder})
elseif(NBODYMARK_HAS_CUDA)
  target_sources(nbodymark_transport PRIVATE nccl_absent.cpp)
endif()
