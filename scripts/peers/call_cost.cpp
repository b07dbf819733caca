// Prints the nanoseconds of a call in an 8-byte ping-pong, and of an 8-byte allreduce, on 2 ranks.
// Run it alone, under nbodymark-profile and with another profiler preloaded, in turn.

#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  constexpr int kCalls = 400'000;
  int rank = 0;
  double value = 0;
  double sum = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int call = 0; call < kCalls; ++call) {
    if (call % 2 == rank) {
      MPI_Send(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  const double middle = MPI_Wtime();
  for (int call = 0; call < kCalls; ++call)
    MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("%.1f %.1f\n", 1e9 * (middle - start) / kCalls,
                1e9 * (MPI_Wtime() - middle) / kCalls);
  MPI_Finalize();
}
