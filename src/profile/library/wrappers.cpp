// The MPI functions that are counted.

#include <algorithm>
#include <tuple>

#include "src/profile/library/traffic.hpp"

namespace nbodymark::pmpi {

/// Marks a thread as inside MPI, also if an error handler throws.
class Inside {
 public:
  explicit Inside(ThreadCounters& thread) : thread_(thread), process_(process_counters()) {
    thread.is_inside = true;
    if (process_.has_concurrent_calls && process_.threads_inside++ == 0)
      process_.busy_ticks -= begin;
  }
  ~Inside() {
    thread_.is_inside = false;
    if (process_.has_concurrent_calls && --process_.threads_inside == 0)
      process_.busy_ticks += end != 0 ? end : ticks();
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

  std::int64_t begin = ticks();
  std::int64_t end = 0;

 private:
  ThreadCounters& thread_;
  ProcessCounters& process_;
};

/// The arguments are read only after the call has succeeded, so that MPI reports any error in them.
int counted_call(const char* function, const auto& call, const auto& describe) {
  ThreadCounters* thread = own_counters_if_any();
  if (thread == nullptr) thread = add_thread();
  if (thread->is_inside) return call();
  Inside inside(*thread);
  const int code = call();
  inside.end = ticks();
  thread->count(function, code == MPI_SUCCESS ? describe() : Traffic{}, inside.begin, inside.end);
  return code;
}

inline bool is_in_fortran_binding(const void* caller) {
  return std::ranges::any_of(process_counters().fortran_bindings, [&](const auto& code) {
    return caller >= code.first && caller < code.second;
  });
}

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*)(Parameters...));

}  // namespace nbodymark::pmpi

using namespace nbodymark::pmpi;

// clang-format off
// NOLINTBEGIN: macros must spell out these definitions, whose parameters are a0, a1 and so on.
#define EACH_1(F, f) F(f, 0)
#define EACH_2(F, f) EACH_1(F, f), F(f, 1)
#define EACH_3(F, f) EACH_2(F, f), F(f, 2)
#define EACH_4(F, f) EACH_3(F, f), F(f, 3)
#define EACH_5(F, f) EACH_4(F, f), F(f, 4)
#define EACH_6(F, f) EACH_5(F, f), F(f, 5)
#define EACH_7(F, f) EACH_6(F, f), F(f, 6)
#define EACH_8(F, f) EACH_7(F, f), F(f, 7)
#define EACH_9(F, f) EACH_8(F, f), F(f, 8)
#define EACH_10(F, f) EACH_9(F, f), F(f, 9)
#define EACH_11(F, f) EACH_10(F, f), F(f, 10)
#define EACH_12(F, f) EACH_11(F, f), F(f, 11)
#define EACH_13(F, f) EACH_12(F, f), F(f, 12)
#define PARAMETER(f, n) std::tuple_element_t<n, decltype(parameters_of(f))> a##n
#define ARGUMENT(f, n) a##n

// A call of the PMPI name counts if it comes from Fortran's bindings, which bypass the MPI name, or
// from another tool's wrapper.
#define DEFINE(name, suffix, count, traffic)                                                      \
  static int count_##name##suffix(bool is_counted, EACH_##count(PARAMETER, PMPI_##name##suffix)) { \
    static const auto real =                                                                      \
        reinterpret_cast<decltype(&PMPI_##name##suffix)>(find_real("PMPI_" #name #suffix));       \
    const auto call = [&] { return real(EACH_##count(ARGUMENT, )); };                             \
    return is_counted ? counted_call("MPI_" #name, call, [&]() -> Traffic { return traffic; }) : call(); \
  }                                                                                               \
  extern "C" [[gnu::visibility("default")]]                                                       \
  int MPI_##name##suffix(EACH_##count(PARAMETER, PMPI_##name##suffix)) {                          \
    return count_##name##suffix(true, EACH_##count(ARGUMENT, ));                                  \
  }                                                                                               \
  extern "C" [[gnu::visibility("default")]]                                                       \
  int PMPI_##name##suffix(EACH_##count(PARAMETER, PMPI_##name##suffix)) {                         \
    static const bool shadowed = is_shadowed("MPI_" #name #suffix);                               \
    return count_##name##suffix(shadowed || is_in_fortran_binding(__builtin_return_address(0)),   \
                                EACH_##count(ARGUMENT, ));                                        \
  }
#define WRAP(name, count, traffic) DEFINE(name, , count, traffic)
// MPI 4 has a second form of each function with a count, for large ones.
#if MPI_VERSION >= 4
#define WRAP_COUNTED(name, count, traffic) WRAP(name, count, traffic) DEFINE(name, _c, count, traffic)
#else
#define WRAP_COUNTED WRAP
#endif
#define WRAP_BOTH(name, count, immediate, its_count, traffic) \
  WRAP_COUNTED(name, count, traffic) WRAP_COUNTED(immediate, its_count, begun(traffic))

WRAP_BOTH(Send, 6, Isend, 7, sent(a1, a2, a3, a5))
WRAP_BOTH(Ssend, 6, Issend, 7, sent(a1, a2, a3, a5))
WRAP_BOTH(Bsend, 6, Ibsend, 7, sent(a1, a2, a3, a5))
WRAP_BOTH(Rsend, 6, Irsend, 7, sent(a1, a2, a3, a5))
WRAP_BOTH(Recv, 7, Irecv, 7, on(a5))
WRAP_BOTH(Mrecv, 5, Imrecv, 5, Traffic{})
WRAP_COUNTED(Sendrecv, 12, sent(a1, a2, a3, a10))
WRAP_COUNTED(Sendrecv_replace, 9, sent(a1, a2, a3, a7))
WRAP_COUNTED(Send_init, 7, prepared(*a6, sent(a1, a2, a3, a5)))
WRAP_COUNTED(Ssend_init, 7, prepared(*a6, sent(a1, a2, a3, a5)))
WRAP_COUNTED(Bsend_init, 7, prepared(*a6, sent(a1, a2, a3, a5)))
WRAP_COUNTED(Rsend_init, 7, prepared(*a6, sent(a1, a2, a3, a5)))
WRAP_COUNTED(Recv_init, 7, prepared(*a6, on(a5)))
WRAP(Start, 1, started(a0, 1))
WRAP(Startall, 2, started(a1, a0))
WRAP(Probe, 4, on(a2))
WRAP(Mprobe, 5, on(a2))
WRAP(Iprobe, 5, begun(on(a2)))
WRAP(Improbe, 6, begun(on(a2)))
WRAP(Wait, 2, {})
WRAP(Waitall, 3, {})
WRAP(Waitany, 4, {})
WRAP(Waitsome, 5, {})
WRAP(Test, 3, polled(*a1 != 0))
WRAP(Testall, 4, polled(*a2 != 0))
WRAP(Testany, 5, polled(*a3 != 0))
WRAP(Testsome, 5, polled(*a2 != 0))
WRAP(Cancel, 1, {})

WRAP(Barrier, 1, to_all(0, MPI_BYTE, a0))
WRAP(Ibarrier, 2, begun(to_all(0, MPI_BYTE, a0)))
WRAP_BOTH(Bcast, 5, Ibcast, 6, to_all(a1, a2, a4, a3))
WRAP_BOTH(Reduce, 7, Ireduce, 8, to_all(a2, a3, a6, a5))
WRAP_BOTH(Allreduce, 6, Iallreduce, 7, to_all(a2, a3, a5))
WRAP_BOTH(Scan, 6, Iscan, 7, to_all(a2, a3, a5))
WRAP_BOTH(Exscan, 6, Iexscan, 7, to_all(a2, a3, a5))
WRAP_BOTH(Reduce_scatter_block, 6, Ireduce_scatter_block, 7, to_all(a2, a3, a5))
WRAP_BOTH(Reduce_scatter, 6, Ireduce_scatter, 7, mean_block(a2, a3, a5, false))
WRAP_BOTH(Gather, 8, Igather, 9, blocks(a0, a1, a2, a4, a5, a7, a6))
WRAP_BOTH(Scatter, 8, Iscatter, 9, blocks(a3, a4, a5, a1, a2, a7, a6))
WRAP_BOTH(Allgather, 7, Iallgather, 8, blocks(a0, a1, a2, a4, a5, a6))
WRAP_BOTH(Alltoall, 7, Ialltoall, 8, blocks(a0, a1, a2, a4, a5, a6))
WRAP_BOTH(Gatherv, 9, Igatherv, 10, uneven_blocks(a0, a1, a2, a4, a6, a8, a7))
WRAP_BOTH(Scatterv, 9, Iscatterv, 10, uneven_blocks(a4, a5, a6, a1, a3, a8, a7))
WRAP_BOTH(Allgatherv, 8, Iallgatherv, 9, uneven_blocks(a0, a1, a2, a4, a6, a7))
WRAP_BOTH(Alltoallv, 9, Ialltoallv, 10, a0 == MPI_IN_PLACE ? mean_block(a5, a7, a8) : mean_block(a1, a3, a8))
WRAP_BOTH(Alltoallw, 9, Ialltoallw, 10, a0 == MPI_IN_PLACE ? mean_block(a5, a7, a8) : mean_block(a1, a3, a8))
WRAP_BOTH(Neighbor_allgather, 7, Ineighbor_allgather, 8, to_all(a1, a2, a6))
WRAP_BOTH(Neighbor_allgatherv, 8, Ineighbor_allgatherv, 9, to_all(a1, a2, a7))
WRAP_BOTH(Neighbor_alltoall, 7, Ineighbor_alltoall, 8, to_all(a1, a2, a6))
WRAP_BOTH(Neighbor_alltoallv, 9, Ineighbor_alltoallv, 10, to_all(0, MPI_BYTE, a8))
WRAP_BOTH(Neighbor_alltoallw, 9, Ineighbor_alltoallw, 10, to_all(0, MPI_BYTE, a8))

WRAP_BOTH(Put, 8, Rput, 9, one_sided(a1, a2, a3))
WRAP_BOTH(Get, 8, Rget, 9, one_sided(a1, a2, a3))
WRAP_BOTH(Accumulate, 9, Raccumulate, 10, one_sided(a1, a2, a3))
WRAP_BOTH(Get_accumulate, 12, Rget_accumulate, 13, one_sided(a4, a5, a6))
WRAP(Fetch_and_op, 7, one_sided(1, a2, a3))
WRAP(Compare_and_swap, 7, one_sided(1, a3, a4))
WRAP_COUNTED(Win_create, 6, on(a4))
WRAP_COUNTED(Win_allocate, 6, on(a3))
WRAP_COUNTED(Win_allocate_shared, 6, on(a3))
WRAP(Win_free, 1, {})
WRAP(Win_fence, 2, {})
WRAP(Win_post, 3, {})
WRAP(Win_start, 3, {})
WRAP(Win_complete, 1, {})
WRAP(Win_wait, 1, {})
WRAP(Win_lock, 4, {})
WRAP(Win_unlock, 2, {})
WRAP(Win_lock_all, 2, {})
WRAP(Win_unlock_all, 1, {})
WRAP(Win_flush, 2, {})
WRAP(Win_flush_all, 1, {})
WRAP(Win_flush_local, 2, {})
WRAP(Win_flush_local_all, 1, {})

WRAP(Comm_dup, 2, on(a0))
WRAP(Comm_split, 4, on(a0))
WRAP(Comm_split_type, 5, on(a0))
WRAP(Comm_create, 3, on(a0))
WRAP(Comm_create_group, 4, on(a0))
WRAP(Comm_free, 1, {})
WRAP(Cart_create, 6, on(a0))
WRAP(Cart_sub, 3, on(a0))
WRAP(Dist_graph_create_adjacent, 10, on(a0))

WRAP(File_open, 5, on(a0))
WRAP(File_close, 1, {})
WRAP(File_sync, 1, {})
WRAP(File_set_view, 6, {})
WRAP_COUNTED(File_read, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_read_all, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_read_ordered, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_read_shared, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_read_at, 6, (Traffic{0, bytes_of(a3, a4)}))
WRAP_COUNTED(File_read_at_all, 6, (Traffic{0, bytes_of(a3, a4)}))
WRAP_COUNTED(File_write, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_write_all, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_write_ordered, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_write_shared, 5, (Traffic{0, bytes_of(a2, a3)}))
WRAP_COUNTED(File_write_at, 6, (Traffic{0, bytes_of(a3, a4)}))
WRAP_COUNTED(File_write_at_all, 6, (Traffic{0, bytes_of(a3, a4)}))
// NOLINTEND
// clang-format on
