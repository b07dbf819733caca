// Preloaded by tests: a library that works for its first TIRE_AFTER calls, and from then on
// delivers to the wrong address. With STALL_AT, that call takes a second instead.

#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

long number(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? -1 : std::strtol(text, nullptr, 10);
}

template <class Pointer>
Pointer lost(Pointer buffer) {
  static std::vector<char> elsewhere(1 << 20);
  static long calls = 0;
  if (++calls == number("STALL_AT")) std::this_thread::sleep_for(std::chrono::seconds(1));
  const bool is_tired = number("TIRE_AFTER") >= 0 && calls > number("TIRE_AFTER");
  return is_tired && buffer != MPI_IN_PLACE ? elsewhere.data() : buffer;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SPREAD(...) __VA_ARGS__
#define TIRES(name, parameters, arguments) \
  int MPI_##name parameters { return PMPI_##name arguments; }
#define BOTH_TIRE(name, started, parameters, arguments)               \
  TIRES(name, (SPREAD parameters, MPI_Comm c), (SPREAD arguments, c)) \
  TIRES(started, (SPREAD parameters, MPI_Comm c, MPI_Request * q), (SPREAD arguments, c, q))
// NOLINTEND(bugprone-macro-parentheses)

using In = const void*;
using Out = void*;
using Type = MPI_Datatype;
using Ints = const int*;

extern "C" {

BOTH_TIRE(Allreduce, Iallreduce, (In s, Out r, int n, Type t, MPI_Op op), (s, lost(r), n, t, op))
BOTH_TIRE(Reduce, Ireduce, (In s, Out r, int n, Type t, MPI_Op op, int root),
          (s, lost(r), n, t, op, root))
BOTH_TIRE(Reduce_scatter, Ireduce_scatter, (In s, Out r, Ints n, Type t, MPI_Op op),
          (s, lost(r), n, t, op))
BOTH_TIRE(Reduce_scatter_block, Ireduce_scatter_block, (In s, Out r, int n, Type t, MPI_Op op),
          (s, lost(r), n, t, op))
BOTH_TIRE(Bcast, Ibcast, (Out r, int n, Type t, int root), (lost(r), n, t, root))
BOTH_TIRE(Allgather, Iallgather, (In s, int m, Type u, Out r, int n, Type t),
          (s, m, u, lost(r), n, t))
BOTH_TIRE(Alltoall, Ialltoall, (In s, int m, Type u, Out r, int n, Type t),
          (s, m, u, lost(r), n, t))
BOTH_TIRE(Gather, Igather, (In s, int m, Type u, Out r, int n, Type t, int root),
          (s, m, u, lost(r), n, t, root))
BOTH_TIRE(Scatter, Iscatter, (In s, int m, Type u, Out r, int n, Type t, int root),
          (s, m, u, lost(r), n, t, root))
BOTH_TIRE(Allgatherv, Iallgatherv, (In s, int m, Type u, Out r, Ints n, Ints at, Type t),
          (s, m, u, lost(r), n, at, t))
BOTH_TIRE(Gatherv, Igatherv, (In s, int m, Type u, Out r, Ints n, Ints at, Type t, int root),
          (s, m, u, lost(r), n, at, t, root))
BOTH_TIRE(Scatterv, Iscatterv, (In s, Ints m, Ints at, Type u, Out r, int n, Type t, int root),
          (s, m, at, u, lost(r), n, t, root))
BOTH_TIRE(Alltoallv, Ialltoallv, (In s, Ints m, Ints from, Type u, Out r, Ints n, Ints at, Type t),
          (s, m, from, u, lost(r), n, at, t))
BOTH_TIRE(Alltoallw, Ialltoallw,
          (In s, Ints m, Ints from, const Type* u, Out r, Ints n, Ints at, const Type* t),
          (s, m, from, u, lost(r), n, at, t))
TIRES(Reduce_local, (In s, Out r, int n, Type t, MPI_Op op), (s, lost(r), n, t, op))
TIRES(Recv, (Out r, int n, Type t, int from, int tag, MPI_Comm c, MPI_Status* status),
      (lost(r), n, t, from, tag, c, status))
TIRES(Irecv, (Out r, int n, Type t, int from, int tag, MPI_Comm c, MPI_Request* q),
      (lost(r), n, t, from, tag, c, q))
TIRES(Sendrecv,
      (In s, int m, Type u, int to, int own, Out r, int n, Type t, int from, int tag, MPI_Comm c,
       MPI_Status* status),
      (s, m, u, to, own, lost(r), n, t, from, tag, c, status))
TIRES(Put, (In s, int m, Type u, int to, MPI_Aint at, int n, Type t, MPI_Win w),
      (lost(s), m, u, to, at, n, t, w))
TIRES(Get, (Out r, int m, Type u, int from, MPI_Aint at, int n, Type t, MPI_Win w),
      (lost(r), m, u, from, at, n, t, w))
}
