// The blocking collectives, as the MPI calls that IMB makes for them.

#include <algorithm>
#include <array>
#include <climits>

#include "src/sweep/benchmarks/mpi_rank.hpp"

namespace nbodymark {
namespace {

using To = const Destination&;
using From = std::optional<Origin>;
constexpr int kAll = Origin::kAllRanks;

From at_root(To to, Origin origin) { return to.rank == to.root ? From(origin) : std::nullopt; }

void* unless(bool in_place, std::byte* buffer) { return in_place ? MPI_IN_PLACE : buffer; }

/// MPI's own reductions take no derived type, so a block past INT_MAX elements goes in pieces.
template <class Reduce>
void in_pieces(const Call& call, const char* name, const Reduce& reduce) {
  const std::size_t piece = call.block_elements <= INT_MAX ? INT_MAX : 1 << 30;
  std::size_t done = 0;
  do {
    const auto count = static_cast<int>(std::min(piece, call.block_elements - done));
    const std::size_t offset_bytes = done * call.type.bytes;
    check_mpi(reduce(call.send + offset_bytes, call.receive + offset_bytes, count), name);
    done += count;
  } while (done < call.block_elements);
}

void allreduce(MpiRank& mpi, const Call& call) {
  in_pieces(call, "MPI_Allreduce", [&](std::byte* send, std::byte* receive, int count) {
    return MPI_Allreduce(unless(call.in_place, send), receive, count, mpi.element,
                         mpi_op(call.reduction), mpi.comm);
  });
}

void reduce(MpiRank& mpi, const Call& call) {
  const bool is_root = mpi.rank == call.root;
  in_pieces(call, "MPI_Reduce", [&](std::byte* send, std::byte* receive, int count) {
    return MPI_Reduce(unless(call.in_place && is_root, send), is_root ? receive : nullptr, count,
                      mpi.element, mpi_op(call.reduction), call.root, mpi.comm);
  });
}

void reduce_scatter(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Reduce_scatter(unless(call.in_place, call.send), call.receive, mpi.counts.data(),
                               mpi.type, mpi_op(call.reduction), mpi.comm),
            "MPI_Reduce_scatter");
}

void reduce_scatter_block(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Reduce_scatter_block(unless(call.in_place, call.send), call.receive, mpi.count,
                                     mpi.type, mpi_op(call.reduction), mpi.comm),
            "MPI_Reduce_scatter_block");
}

void allgather(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Allgather(unless(call.in_place, call.send), mpi.count, mpi.type, call.receive,
                          mpi.count, mpi.type, mpi.comm),
            "MPI_Allgather");
}

void gather(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Gather(unless(call.in_place && mpi.rank == call.root, call.send), mpi.count,
                       mpi.type, call.receive, mpi.count, mpi.type, call.root, mpi.comm),
            "MPI_Gather");
}

void scatter(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Scatter(call.send, mpi.count, mpi.type,
                        unless(call.in_place && mpi.rank == call.root, call.receive), mpi.count,
                        mpi.type, call.root, mpi.comm),
            "MPI_Scatter");
}

void alltoall(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Alltoall(unless(call.in_place, call.send), mpi.count, mpi.type, call.receive,
                         mpi.count, mpi.type, mpi.comm),
            "MPI_Alltoall");
}

void bcast(MpiRank& mpi, const Call& call) {
  check_mpi(MPI_Bcast(mpi.rank == call.root ? call.send : call.receive, mpi.count, mpi.type,
                      call.root, mpi.comm),
            "MPI_Bcast");
}

void barrier(MpiRank& mpi, const Call& /*call*/) {
  check_mpi(MPI_Barrier(mpi.comm), "MPI_Barrier");
}

// clang-format off
constexpr auto kBenchmarks = std::to_array<Benchmark>({
    {"allreduce", allreduce, [](To) { return From({kAll, 0}); }},
    {"reduce", reduce, [](To to) { return at_root(to, {kAll, 0}); }},
    {.name = "reduce_scatter", .mpi_calls = reduce_scatter,
     .origin = [](To to) { return From({kAll, to.rank}); }, .counts_in_int = true},
    {.name = "reduce_scatter_block", .mpi_calls = reduce_scatter_block,
     .origin = [](To to) { return From({kAll, to.rank}); }, .counts_in_int = true},
    {"allgather", allgather, [](To to) { return From({to.block, 0}); }},
    {"gather", gather, [](To to) { return at_root(to, {to.block, 0}); }},
    {"scatter", scatter, [](To to) { return From({to.root, to.rank}); }},
    {.name = "alltoall", .mpi_calls = alltoall,
     .origin = [](To to) { return From({to.block, to.rank}); }, .swaps = true},
    {.name = "bcast", .mpi_calls = bcast,
     .origin = [](To to) { return From({to.root, 0}); }, .root_only_sends = true},
    {"barrier", barrier, [](To) { return From(); }},
});
// clang-format on

}  // namespace

std::span<const Benchmark> blocking_benchmarks() { return kBenchmarks; }

}  // namespace nbodymark
