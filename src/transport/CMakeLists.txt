nbodymark_module(transport
  SOURCES mpi_transport.cpp
  PUBLIC nbodymark::comm
  PRIVATE MPI::MPI_CXX)

if(NBODYMARK_HAS_CUDA)
  target_sources(nbodymark_transport PRIVATE cuda_mpi_transport.cpp)
  target_link_libraries(nbodymark_transport PUBLIC nbodymark::gpu PRIVATE ${CMAKE_DL_LIBS})
endif()
if(NBODYMARK_HAS_NCCL)
  target_sources(nbodymark_transport PRIVATE nccl_transport.cpp)
  target_link_libraries(nbodymark_transport PRIVATE NCCL::nccl)
elseif(NBODYMARK_HAS_CUDA)
  target_sources(nbodymark_transport PRIVATE nccl_absent.cpp)
endif()
