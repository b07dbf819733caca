// An application whose calls are known. Its first argument names what it does.

#include <mpi.h>
#include <sys/resource.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

void mixed_calls(int rank, int ranks) {
  std::vector<double> data(1000, rank + 1);
  std::vector<double> other(1000);
  const int next = (rank + 1) % ranks;
  const int previous = (rank + ranks - 1) % ranks;
  for (int call = 0; call < 5; ++call)
    MPI_Sendrecv(data.data(), 100, MPI_DOUBLE, next, 0, other.data(), 1000, MPI_DOUBLE, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Send(data.data(), 9, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  std::array<MPI_Request, 2> requests{};
  MPI_Recv_init(other.data(), 3, MPI_INT, previous, 0, MPI_COMM_WORLD, requests.data());
  MPI_Send_init(data.data(), 3, MPI_INT, next, 0, MPI_COMM_WORLD, &requests[1]);
  for (int call = 0; call < 4; ++call) {
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, other.data(), 2, MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Bcast(data.data(), 6, MPI_CHAR, 0, MPI_COMM_SELF);
  for (int call = 0; call < 7; ++call)
    MPI_Allreduce(data.data(), other.data(), 10, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%g\n", other[0]);
}

void threaded_calls(int rank) {
  std::array<std::jthread, 3> threads;
  for (int tag = 0; tag < 3; ++tag) {
    threads[tag] = std::jthread([=] {
      std::array<int, 2> data{};
      for (int call = 0; call < 20; ++call)
        MPI_Sendrecv(data.data(), 1, MPI_INT, rank ^ 1, tag, &data[1], 1, MPI_INT, rank ^ 1, tag,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
  }
}

/// Prints the KiB by which a million calls of different sizes raise the peak memory.
void many_sizes() {
  constexpr int kCalls = 1'000'000;
  std::vector<char> data(kCalls, 1);
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_SELF, &before);
  for (int bytes = 0; bytes < kCalls; ++bytes)
    MPI_Bcast(data.data(), bytes, MPI_CHAR, 0, MPI_COMM_SELF);
  getrusage(RUSAGE_SELF, &after);
  std::printf("%ld\n", after.ru_maxrss - before.ru_maxrss);  // NOLINT(*-union-access)
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "mixed";
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, mode == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (mode == "mixed" || mode == "fails") mixed_calls(rank, ranks);
  if (mode == "threads") threaded_calls(rank);
  if (mode == "sizes") many_sizes();
  if (mode == "late") {
    if (rank == 1) std::this_thread::sleep_for(std::chrono::seconds(1));
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (mode == "killed") std::raise(SIGKILL);
  MPI_Finalize();
  if (mode == "last-fails" && rank == ranks - 1) {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return 7;
  }
  return mode == "fails" ? 7 : 0;
}
