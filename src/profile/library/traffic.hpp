#pragma once

#include <numeric>
#include <span>

#include "src/profile/library/counters.hpp"

// Works out what a call has sent from its arguments. Each function reads only those arguments that
// the MPI standard calls significant on this rank.
namespace nbodymark::pmpi {

inline std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return count * size;
}

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

inline bool is_intercommunicator(MPI_Comm comm) {
  int is_inter = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  return is_inter != 0;
}

inline Traffic on(MPI_Comm comm) {
  Traffic traffic;
  PMPI_Comm_size(comm, &traffic.ranks);
  return traffic;
}

inline Traffic sent(MPI_Count count, MPI_Datatype type, int to, MPI_Comm comm) {
  Traffic traffic = on(comm);
  if (to == MPI_PROC_NULL) return traffic;
  traffic.bytes = bytes_of(count, type);
  traffic.is_remote = to != rank_in(comm) || is_intercommunicator(comm);
  return traffic;
}

inline Traffic one_sided(MPI_Count count, MPI_Datatype type, int target) {
  return target == MPI_PROC_NULL ? Traffic{} : Traffic{0, bytes_of(count, type), true};
}

inline Traffic to_all(MPI_Count count, MPI_Datatype type, MPI_Comm comm, int root = 0) {
  Traffic traffic = on(comm);
  if (root == MPI_PROC_NULL) return traffic;
  traffic.bytes = bytes_of(count, type);
  traffic.is_remote = traffic.ranks > 1 || is_intercommunicator(comm);
  return traffic;
}

/// A collective whose block is `own`, or `other` where that is in place or this is MPI_ROOT.
inline Traffic blocks(const void* own, MPI_Count own_count, MPI_Datatype own_type,
                      MPI_Count other_count, MPI_Datatype other_type, MPI_Comm comm, int root = 0) {
  return own == MPI_IN_PLACE || root == MPI_ROOT ? to_all(other_count, other_type, comm, root)
                                                 : to_all(own_count, own_type, comm, root);
}

/// The same, where the other side has a count for each rank.
inline Traffic uneven_blocks(const void* own, MPI_Count own_count, MPI_Datatype own_type,
                             const auto* counts, MPI_Datatype other_type, MPI_Comm comm,
                             int root = 0) {
  return blocks(own, own_count, own_type, own == MPI_IN_PLACE ? counts[rank_in(comm)] : 0,
                other_type, comm, root);
}

/// The mean of a block for each rank. `types` is one type, or one for each.
template <class Types>
Traffic mean_block(const auto* counts, Types types, MPI_Comm comm, bool of_other_group = true) {
  Traffic traffic = to_all(0, MPI_BYTE, comm);
  int peers = traffic.ranks;
  if (of_other_group && is_intercommunicator(comm)) PMPI_Comm_remote_size(comm, &peers);
  if constexpr (std::is_same_v<Types, MPI_Datatype>) {
    traffic.bytes = bytes_of(std::accumulate(counts, counts + peers, MPI_Count{0}), types);
  } else {
    for (int peer = 0; peer < peers; ++peer) traffic.bytes += bytes_of(counts[peer], types[peer]);
  }
  traffic.bytes /= peers;
  return traffic;
}

inline Traffic begun(Traffic traffic) {
  traffic.begins_transfer = traffic.is_remote;
  traffic.keeps_transfer = !traffic.is_remote;
  return traffic;
}

inline Traffic polled(bool is_done) { return {.keeps_transfer = !is_done}; }

/// Keeps what a persistent request sends, for MPI_Start.
inline Traffic prepared(MPI_Request request, Traffic traffic) {
  const std::scoped_lock locked(process_counters().lock);
  process_counters().persistent_requests[request] = traffic;
  return begun({traffic.ranks});
}

inline Traffic started(const MPI_Request* requests, int count) {
  const std::scoped_lock locked(process_counters().lock);
  const auto& known = process_counters().persistent_requests;
  Traffic all;
  for (MPI_Request request : std::span(requests, count)) {
    const auto found = known.find(request);
    if (found == known.end()) continue;
    const Traffic& one = found->second;
    all = {one.ranks, all.bytes + one.bytes, all.is_remote || one.is_remote};
  }
  return begun(all);
}

}  // namespace nbodymark::pmpi
