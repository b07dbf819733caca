// What MPI does with GPUs. UCX takes the adapter that is nearest to the GPU that is current when
// MPI starts.
//
// What Open MPI before 6 cannot do with a GPU's memory. Its coll/cuda has no MPI_Reduce_scatter, so
// the CPU reads the buffers; and in place, up to 5.0.10, it stages only one block of the input.

#include <dlfcn.h>
#include <mpi.h>

#include "tests/gpu/stand_in.hpp"

using namespace nbodymark::stand_in;

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  trace(has_context() ? "MPI starts on GPU " + std::to_string(current_gpu())
                      : "MPI starts without a GPU");
  // The next one may be that of a library which a test preloads.
  const auto next =
      reinterpret_cast<decltype(&MPI_Init_thread)>(dlsym(RTLD_NEXT, "MPI_Init_thread"));
  return (next != nullptr ? next : PMPI_Init_thread)(argc, argv, required, provided);
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 6

int MPI_Reduce_scatter(const void* send, void* receive, const int counts[], MPI_Datatype type,
                       MPI_Op op, MPI_Comm comm) {
  require(!on_gpu(receive, 0, current_gpu()), "Open MPI's MPI_Reduce_scatter gets host memory");
  return PMPI_Reduce_scatter(send, receive, counts, type, op, comm);
}

#if OMPI_MAJOR_VERSION < 5 || (OMPI_MINOR_VERSION == 0 && OMPI_RELEASE_VERSION <= 10)
int MPI_Reduce_scatter_block(const void* send, void* receive, int count, MPI_Datatype type,
                             MPI_Op op, MPI_Comm comm) {
  require(send != MPI_IN_PLACE || !on_gpu(receive, 0, current_gpu()),
          "in place, Open MPI's MPI_Reduce_scatter_block gets host memory");
  return PMPI_Reduce_scatter_block(send, receive, count, type, op, comm);
}
#endif

#endif
