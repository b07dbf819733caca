// Preloaded by the tests of --guidelines and --tune.
//
// With DELAYED_BYTES and DELAY_US, a Bcast of that size really waits so long. Otherwise the clock
// is a made-up one, on which every timed call takes 100 µs, except these calls of Bcast:
//   - by the library's algorithm 1, 4 to 16 KiB take 25 µs
//   - by its algorithm 2, 2 KiB or more take 1 µs, and 32 KiB arrive wrong
//   - by Open MPI's algorithms 4, 8 and 9, which cut the message by count, all sizes take 1 µs
// An Alltoallv by algorithm 2 takes 25 µs too.

#include <mpi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <map>

namespace {

struct State {
  const char* delayed_bytes = std::getenv("DELAYED_BYTES");
  const char* delay_us = std::getenv("DELAY_US");
  double now_us = 0;
  double next_tick_us = 100;
  // What Open MPI's communicators were made with.
  std::map<MPI_Comm, int> bcast_algorithms;
  std::map<MPI_Comm, int> alltoallv_algorithms;
};

State& state() {
  static State own;
  return own;
}

int control_variable(const char* name) {
  int index = 0;
  int count = 0;
  int value = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS) return 0;
  MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count);
  MPI_T_cvar_read(handle, &value);
  MPI_T_cvar_handle_free(&handle);
  return value;
}

}  // namespace

extern "C" {

double MPI_Wtime() {
  State& own = state();
  if (own.delayed_bytes != nullptr) return PMPI_Wtime();
  own.now_us += own.next_tick_us;
  own.next_tick_us = 100;
  return own.now_us / 1e6;
}

/// The programs check MPI_Wtime against CLOCK_BOOTTIME.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, timespec* now) {
  if (clock != CLOCK_BOOTTIME || state().delayed_bytes != nullptr)
    return static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  const auto nanoseconds = static_cast<long>(1e3 * state().now_us);
  *now = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  return 0;
}

int MPI_Comm_split(MPI_Comm comm, int part, int place, MPI_Comm* made) {
  const int code = PMPI_Comm_split(comm, part, place, made);
  state().bcast_algorithms[*made] = control_variable("coll_tuned_bcast_algorithm");
  state().alltoallv_algorithms[*made] = control_variable("coll_tuned_alltoallv_algorithm");
  return code;
}

int MPI_Alltoallv(const void* send, const int* sent, const int* from, MPI_Datatype send_type,
                  void* receive, const int* counts, const int* to, MPI_Datatype type,
                  MPI_Comm comm) {
  // MPICH's 2 is for calls in place, so its 3 stands in.
  if (state().alltoallv_algorithms[comm] == 2 ||
      control_variable("MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM") == 3)
    state().next_tick_us = 25;
  return PMPI_Alltoallv(send, sent, from, send_type, receive, counts, to, type, comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  State& own = state();
  if (own.delayed_bytes != nullptr && count == std::strtod(own.delayed_bytes, nullptr)) {
    const double end_seconds = PMPI_Wtime() + std::strtod(own.delay_us, nullptr) / 1e6;
    while (PMPI_Wtime() < end_seconds) {
    }
  }
  const int code = PMPI_Bcast(data, count, type, root, comm);
  const int open_mpis = own.bcast_algorithms[comm];
  const int algorithm = open_mpis + control_variable("MPIR_CVAR_BCAST_INTRA_ALGORITHM");
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  if (algorithm == 1 && count >= 4096 && count <= 16384) own.next_tick_us = 25;
  if ((algorithm == 2 && count >= 2048) || open_mpis == 4 || open_mpis >= 8) own.next_tick_us = 1;
  if (algorithm == 2 && count == 32768 && rank != root) ++*static_cast<unsigned char*>(data);
  return code;
}
}
