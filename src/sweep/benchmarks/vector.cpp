// The collectives with a count for each rank, blocking or not. The blocks adjoin.

#include <array>

#include "src/sweep/benchmarks/mpi_rank.hpp"
#include "src/sweep/benchmarks/origins.hpp"

namespace nbodymark {
namespace {

using namespace origins;

void reduce_scatter(MpiRank& mpi, const Call& call) {
  if (mpi.messaging.scatters_equal_blocks) {
    return mpi.collective(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
                          unless(call.in_place, call.send), call.receive, mpi.count, mpi.type,
                          mpi_op(call.reduction));
  }
  mpi.collective(MPI_Reduce_scatter, MPI_Ireduce_scatter, unless(call.in_place, call.send),
                 call.receive, mpi.counts.data(), mpi.type, mpi_op(call.reduction));
}

void allgatherv(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Allgatherv, MPI_Iallgatherv, unless(call.in_place, call.send), mpi.count,
                 mpi.type, call.receive, mpi.counts.data(), mpi.displacements.data(), mpi.type);
}

void gatherv(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Gatherv, MPI_Igatherv,
                 unless(call.in_place && mpi.rank == call.root, call.send), mpi.count, mpi.type,
                 call.receive, mpi.counts.data(), mpi.displacements.data(), mpi.type, call.root);
}

void scatterv(MpiRank& mpi, const Call& call) {
  mpi.collective(
      MPI_Scatterv, MPI_Iscatterv, call.send, mpi.counts.data(), mpi.displacements.data(), mpi.type,
      unless(call.in_place && mpi.rank == call.root, call.receive), mpi.count, mpi.type, call.root);
}

void alltoallv(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Alltoallv, MPI_Ialltoallv, unless(call.in_place, call.send),
                 mpi.sent.counts.data(), mpi.sent.displacements.data(), mpi.type, call.receive,
                 mpi.received.counts.data(), mpi.received.displacements.data(), mpi.type);
}

void alltoallw(MpiRank& mpi, const Call& call) {
  mpi.collective(MPI_Alltoallw, MPI_Ialltoallw, unless(call.in_place, call.send), mpi.counts.data(),
                 mpi.displacements_bytes.data(), mpi.types.data(), call.receive, mpi.counts.data(),
                 mpi.displacements_bytes.data(), mpi.types.data());
}

// clang-format off
constexpr auto kVectorBenchmarks = std::to_array<Benchmark>({
    {.name = "reduce_scatter", .mpi_calls = reduce_scatter, .origin = reduced_and_scattered,
     .int_limit = IntLimit::elements},
    {.name = "allgatherv", .mpi_calls = allgatherv, .origin = gathered,
     .int_limit = IntLimit::elements},
    {.name = "gatherv", .mpi_calls = gatherv, .origin = gathered_at_root,
     .int_limit = IntLimit::elements},
    {.name = "scatterv", .mpi_calls = scatterv, .origin = scattered, .int_limit = IntLimit::elements},
    {.name = "alltoallv", .mpi_calls = alltoallv, .origin = transposed, .swaps = true,
     .int_limit = IntLimit::elements},
    {.name = "alltoallw", .mpi_calls = alltoallw, .origin = transposed, .swaps = true,
     .int_limit = IntLimit::bytes},
});
// clang-format on

}  // namespace

std::span<const Benchmark> vector_benchmarks() { return kVectorBenchmarks; }

}  // namespace nbodymark
