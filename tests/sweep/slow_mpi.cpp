// Preloaded by scripts/gate-check: the collective that SLOW_OPERATION names takes half as long
// again, from 4 KiB for each rank.

#include <mpi.h>

#include <cstdlib>
#include <string_view>

namespace {

constexpr double kFactor = 1.5;
constexpr long kFromBytes = 4096;

template <class Call>
int stretched(std::string_view operation, int count, MPI_Datatype type, Call call) {
  static const char* const slow = std::getenv("SLOW_OPERATION");
  if (slow == nullptr || operation != slow) return call();
  int element_bytes = 0;
  PMPI_Type_size(type, &element_bytes);
  if (long{count} * element_bytes < kFromBytes) return call();
  const double start = PMPI_Wtime();
  const int status = call();
  const double end = start + kFactor * (PMPI_Wtime() - start);
  while (PMPI_Wtime() < end) {
  }
  return status;
}

}  // namespace

extern "C" {

int MPI_Allreduce(const void* s, void* r, int n, MPI_Datatype t, MPI_Op op, MPI_Comm c) {
  return stretched("allreduce", n, t, [&] { return PMPI_Allreduce(s, r, n, t, op, c); });
}

int MPI_Bcast(void* r, int n, MPI_Datatype t, int root, MPI_Comm c) {
  return stretched("bcast", n, t, [&] { return PMPI_Bcast(r, n, t, root, c); });
}

int MPI_Allgather(const void* s, int m, MPI_Datatype u, void* r, int n, MPI_Datatype t,
                  MPI_Comm c) {
  return stretched("allgather", n, t, [&] { return PMPI_Allgather(s, m, u, r, n, t, c); });
}
}
