// The collectives with one count for all ranks, blocking or not.

#include <algorithm>
#include <array>
#include <climits>

#include "src/sweep/benchmarks/mpi_rank.hpp"
#include "src/sweep/benchmarks/origins.hpp"

namespace nbodymark {
namespace {

using namespace origins;

/// MPI's own reductions take no derived type, so a block past INT_MAX elements goes in pieces.
template <class Reduce>
void in_pieces(const Call& call, const Reduce& reduce) {
  const std::size_t piece = call.block_elements <= INT_MAX ? INT_MAX : 1 << 30;
  std::size_t done = 0;
  do {
    const auto count = static_cast<int>(std::min(piece, call.block_elements - done));
    const std::size_t offset_bytes = done * call.type.bytes;
    reduce(call.send + offset_bytes, call.receive + offset_bytes, count);
    done += count;
  } while (done < call.block_elements);
}

void allreduce(MpiRank& mpi, const Call& call) {
  in_pieces(call, [&](std::byte* send, std::byte* receive, int count) {
    mpi.collective(MPI_Allreduce, MPI_Iallreduce, unless(call.in_place, send), receive, count,
                   mpi.element, mpi_op(call.reduction));
  });
}

void reduce(MpiRank& mpi, const Call& call) {
  const bool is_root = mpi.rank == call.root;
  in_pieces(call, [&](std::byte* send, std::byte* receive, int count) {
    mpi.collective(MPI_Reduce, MPI_Ireduce, unless(call.in_place && is_root, send),
                   is_root ? receive : nullptr, count, mpi.element, mpi_op(call.reduction),
                   call.root);
  });
}

void reduce_local(MpiRank& mpi, const Call& call) {
  in_pieces(call, [&](std::byte* send, std::byte* receive, int count) {
    check_mpi(MPI_Reduce_local(send, receive, count, mpi.element, mpi_op(call.reduction)),
              "MPI_Reduce_local");
  });
}

void reduce_scatter_block(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
                 unless(call.in_place, call.send), call.receive, mpi.count, mpi.type,
                 mpi_op(call.reduction));
}

void allgather(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Allgather, MPI_Iallgather, unless(call.in_place, call.send), mpi.count,
                 mpi.type, call.receive, mpi.count, mpi.type);
}

void gather(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Gather, MPI_Igather, unless(call.in_place && mpi.rank == call.root, call.send),
                 mpi.count, mpi.type, call.receive, mpi.count, mpi.type, call.root);
}

void scatter(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Scatter, MPI_Iscatter, call.send, mpi.count, mpi.type,
                 unless(call.in_place && mpi.rank == call.root, call.receive), mpi.count, mpi.type,
                 call.root);
}

void alltoall(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Alltoall, MPI_Ialltoall, unless(call.in_place, call.send), mpi.count, mpi.type,
                 call.receive, mpi.count, mpi.type);
}

void bcast(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Bcast, MPI_Ibcast, mpi.rank == call.root ? call.send : call.receive, mpi.count,
                 mpi.type, call.root);
}

void barrier(MpiRank& mpi, const Call& /*call*/) { mpi.collective(MPI_Barrier, MPI_Ibarrier); }

// clang-format off
constexpr auto kCollectiveBenchmarks = std::to_array<Benchmark>({
    {"allreduce", allreduce, reduced},
    {"reduce", reduce, [](To to) { return at_root(to, {Origin::kAllRanks, 0}); }},
    {.name = "reduce_local", .mpi_calls = reduce_local, .origin = reduced, .has_in_place = false,
     .operands = Operands::two, .before = [](To) { return From({1, 0}); }},
    {.name = "reduce_scatter_block", .mpi_calls = reduce_scatter_block,
     .origin = reduced_and_scattered, .int_limit = IntLimit::elements},
    {"allgather", allgather, gathered},
    {"gather", gather, gathered_at_root},
    {"scatter", scatter, scattered},
    {.name = "alltoall", .mpi_calls = alltoall, .origin = transposed, .swaps = true},
    {.name = "bcast", .mpi_calls = bcast, .origin = [](To to) { return From({to.root, 0}); },
     .root_only_sends = true},
    {"barrier", barrier, [](To) { return From(); }},
});
// clang-format on

}  // namespace

std::span<const Benchmark> collective_benchmarks() { return kCollectiveBenchmarks; }

}  // namespace nbodymark
