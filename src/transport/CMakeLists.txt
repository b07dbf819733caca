nbodymark_module(transport
  SOURCES mpi_collectives.cpp mpi_transport.cpp
  PUBLIC nbodymark::comm
  PRIVATE MPI::MPI_CXX)
