nbodymark_module(transport SOURCES mpi_transport.cpp PUBLIC nbodymark::comm PRIVATE MPI::MPI_CXX)
