// Preloaded by tests, so that every reported time has a known value. MPI_Wtime stands still but for
// the calls below. On rank r, a barrier takes 1000 (r + 1) µs, and the other calls take 1, 2 ...
// 100 times (r + 1) µs in turn, so any 100 in a row hold each of those once. With CLOCK_TICK_US,
// reading the clock takes that long too. The system clock that MPI_Wtime is checked against keeps
// the same time.

#include <dlfcn.h>
#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

struct Clock {
  std::uint64_t microseconds = 0;
  std::uint64_t calls = 0;
};

Clock& own_clock() {
  static Clock clock;
  return clock;
}

void spend(std::uint64_t units) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  own_clock().microseconds += units * (rank + 1);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TAKES_TIME(name, parameters, arguments) \
  int name parameters {                         \
    spend(own_clock().calls++ % 100 + 1);       \
    return P##name arguments;                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

using In = const void*;
using Out = void*;
using Type = MPI_Datatype;

extern "C" {

double MPI_Wtime() {
  if (const char* tick = std::getenv("CLOCK_TICK_US"))
    own_clock().microseconds += std::strtoull(tick, nullptr, 10);
  return static_cast<double>(own_clock().microseconds) / 1e6;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, timespec* now) {
  static const auto real =
      reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"));
  if (clock != CLOCK_BOOTTIME) return real(clock, now);
  now->tv_sec = static_cast<time_t>(own_clock().microseconds / 1'000'000);
  now->tv_nsec = static_cast<long>(own_clock().microseconds % 1'000'000 * 1000);
  return 0;
}

int MPI_Barrier(MPI_Comm comm) {
  spend(1000);
  return PMPI_Barrier(comm);
}

TAKES_TIME(MPI_Recv, (Out r, int n, Type t, int from, int tag, MPI_Comm c, MPI_Status* status),
           (r, n, t, from, tag, c, status))
TAKES_TIME(MPI_Sendrecv,
           (In s, int m, Type u, int to, int own, Out r, int n, Type t, int from, int tag,
            MPI_Comm c, MPI_Status* status),
           (s, m, u, to, own, r, n, t, from, tag, c, status))
TAKES_TIME(MPI_Irecv, (Out r, int n, Type t, int from, int tag, MPI_Comm c, MPI_Request* request),
           (r, n, t, from, tag, c, request))
TAKES_TIME(MPI_Put, (In s, int m, Type u, int to, MPI_Aint at, int n, Type t, MPI_Win w),
           (s, m, u, to, at, n, t, w))
TAKES_TIME(MPI_Get, (Out r, int m, Type u, int from, MPI_Aint at, int n, Type t, MPI_Win w),
           (r, m, u, from, at, n, t, w))
TAKES_TIME(MPI_Accumulate,
           (In s, int m, Type u, int to, MPI_Aint at, int n, Type t, MPI_Op op, MPI_Win w),
           (s, m, u, to, at, n, t, op, w))
TAKES_TIME(MPI_Fetch_and_op, (In s, Out r, Type t, int to, MPI_Aint at, MPI_Op op, MPI_Win w),
           (s, r, t, to, at, op, w))
TAKES_TIME(MPI_Iallreduce,
           (In s, Out r, int n, Type t, MPI_Op op, MPI_Comm c, MPI_Request* request),
           (s, r, n, t, op, c, request))
TAKES_TIME(MPI_Allreduce, (In s, Out r, int n, Type t, MPI_Op op, MPI_Comm c), (s, r, n, t, op, c))
TAKES_TIME(MPI_Reduce, (In s, Out r, int n, Type t, MPI_Op op, int root, MPI_Comm c),
           (s, r, n, t, op, root, c))
TAKES_TIME(MPI_Reduce_scatter, (In s, Out r, const int* n, Type t, MPI_Op op, MPI_Comm c),
           (s, r, n, t, op, c))
TAKES_TIME(MPI_Bcast, (Out r, int n, Type t, int root, MPI_Comm c), (r, n, t, root, c))
TAKES_TIME(MPI_Allgather, (In s, int m, Type u, Out r, int n, Type t, MPI_Comm c),
           (s, m, u, r, n, t, c))
TAKES_TIME(MPI_Alltoall, (In s, int m, Type u, Out r, int n, Type t, MPI_Comm c),
           (s, m, u, r, n, t, c))
TAKES_TIME(MPI_Gather, (In s, int m, Type u, Out r, int n, Type t, int root, MPI_Comm c),
           (s, m, u, r, n, t, root, c))
TAKES_TIME(MPI_Scatter, (In s, int m, Type u, Out r, int n, Type t, int root, MPI_Comm c),
           (s, m, u, r, n, t, root, c))
}
