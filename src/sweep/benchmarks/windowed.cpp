// Windows of messages in flight between the ranks of each pair.

#include <array>

#include "src/sweep/benchmarks/mpi_rank.hpp"
#include "src/sweep/benchmarks/origins.hpp"

namespace nbodymark {
namespace {

constexpr int kReplyTag = 5;

void exchange_windows(MpiRank& mpi, const Call& call, bool sends, bool receives) {
  int started = 0;
  for (int message = 0; receives && message < mpi.messaging.window; ++message) {
    check_mpi(MPI_Irecv(call.receive + mpi.offset_bytes(message), mpi.count, mpi.type, mpi.partner,
                        MpiRank::kTag, mpi.comm, &mpi.requests[started++]),
              "MPI_Irecv");
  }
  for (int message = 0; sends && message < mpi.messaging.window; ++message) {
    check_mpi(MPI_Isend(call.send + mpi.offset_bytes(message), mpi.count, mpi.type, mpi.partner,
                        MpiRank::kTag, mpi.comm, &mpi.requests[started++]),
              "MPI_Isend");
  }
  check_mpi(MPI_Waitall(started, mpi.requests.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

/// A send may end before its message arrives, so the first rank's clock waits for a byte back.
void reply(MpiRank& mpi) {
  char byte = 0;
  if (mpi.rank < mpi.partner) {
    check_mpi(MPI_Recv(&byte, 1, MPI_CHAR, mpi.partner, kReplyTag, mpi.comm, MPI_STATUS_IGNORE),
              "MPI_Recv");
  } else {
    check_mpi(MPI_Send(&byte, 1, MPI_CHAR, mpi.partner, kReplyTag, mpi.comm), "MPI_Send");
  }
}

void uniband(MpiRank& mpi, const Call& call) {
  const bool sends = mpi.rank < mpi.partner;
  exchange_windows(mpi, call, sends, !sends);
  reply(mpi);
}

void biband(MpiRank& mpi, const Call& call) {
  exchange_windows(mpi, call, true, true);
  if (mpi.messaging.replies) reply(mpi);
}

// clang-format off
constexpr auto kWindowedBenchmarks = std::to_array<Benchmark>({
    {.name = "uniband", .mpi_calls = uniband, .origin = origins::from_first_half,
     .ranks = RankRule::pairs,
     .legs = [](const Messaging& messaging, int ranks) { return messaging.window * (ranks / 2); },
     .has_in_place = false},
    {.name = "biband", .mpi_calls = biband, .origin = origins::from_partner,
     .ranks = RankRule::pairs,
     .legs = [](const Messaging& messaging, int ranks) { return messaging.window * ranks; },
     .has_in_place = false},
});
// clang-format on

}  // namespace

std::span<const Benchmark> windowed_benchmarks() { return kWindowedBenchmarks; }

}  // namespace nbodymark
