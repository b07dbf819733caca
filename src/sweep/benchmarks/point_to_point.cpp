// Patterns of single messages.

#include <array>

#include "src/sweep/benchmarks/mpi_rank.hpp"
#include "src/sweep/benchmarks/origins.hpp"

namespace nbodymark {
namespace {

using namespace origins;

void send(MpiRank& mpi, const std::byte* data, int to) {
  check_mpi(MPI_Send(data, mpi.count, mpi.type, to, MpiRank::kTag, mpi.comm), "MPI_Send");
}

void start_send(MpiRank& mpi, const std::byte* data, int to, MPI_Request& request) {
  check_mpi(MPI_Isend(data, mpi.count, mpi.type, to, MpiRank::kTag, mpi.comm, &request),
            "MPI_Isend");
}

void receive(MpiRank& mpi, std::byte* data, int from) {
  check_mpi(MPI_Recv(data, mpi.count, mpi.type, from, MpiRank::kTag, mpi.comm, MPI_STATUS_IGNORE),
            "MPI_Recv");
}

void shift_in_place(MpiRank& mpi, std::byte* data, int distance) {
  check_mpi(MPI_Sendrecv_replace(data, mpi.count, mpi.type, mpi.peer(distance), MpiRank::kTag,
                                 mpi.peer(-distance), MpiRank::kTag, mpi.comm, MPI_STATUS_IGNORE),
            "MPI_Sendrecv_replace");
}

void ping_pong(MpiRank& mpi, const Call& call) {
  const int partner = mpi.partner;
  if (mpi.rank < partner) send(mpi, call.send, partner);
  receive(mpi, call.receive, partner);
  if (mpi.rank > partner) send(mpi, call.send, partner);
}

void ping_ping(MpiRank& mpi, const Call& call) {
  if (call.in_place) return shift_in_place(mpi, call.receive, 1);
  MPI_Request sent = MPI_REQUEST_NULL;
  start_send(mpi, call.send, mpi.peer(1), sent);
  receive(mpi, call.receive, mpi.peer(1));
  check_mpi(MPI_Wait(&sent, MPI_STATUS_IGNORE), "MPI_Wait");
}

void sendrecv(MpiRank& mpi, const Call& call) {
  if (call.in_place) return shift_in_place(mpi, call.receive, 1);
  check_mpi(
      MPI_Sendrecv(call.send, mpi.count, mpi.type, mpi.peer(1), MpiRank::kTag, call.receive,
                   mpi.count, mpi.type, mpi.peer(-1), MpiRank::kTag, mpi.comm, MPI_STATUS_IGNORE),
      "MPI_Sendrecv");
}

/// Block 0 goes to the right and block 1 to the left.
void exchange(MpiRank& mpi, const Call& call) {
  const std::size_t block_bytes = mpi.block_bytes;
  if (call.in_place) {
    shift_in_place(mpi, call.receive, 1);
    shift_in_place(mpi, call.receive + block_bytes, -1);
    return;
  }
  std::array<MPI_Request, 2> sends{};
  start_send(mpi, call.send, mpi.peer(1), sends[0]);
  start_send(mpi, call.send + block_bytes, mpi.peer(-1), sends[1]);
  receive(mpi, call.receive, mpi.peer(-1));
  receive(mpi, call.receive + block_bytes, mpi.peer(1));
  check_mpi(MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

/// An allgather in which the ranks swap all that they have along each dimension in turn.
void hypercube(MpiRank& mpi, const Call& call) {
  const auto swap = [&](const std::byte* data, int first_block, int blocks, int other) {
    check_mpi(MPI_Sendrecv(data, blocks * mpi.count, mpi.type, other, MpiRank::kTag,
                           call.receive + first_block * mpi.block_bytes, blocks * mpi.count,
                           mpi.type, other, MpiRank::kTag, mpi.comm, MPI_STATUS_IGNORE),
              "MPI_Sendrecv");
  };
  if (!call.in_place) swap(call.send, mpi.rank, 1, mpi.rank);
  for (int blocks = 1; blocks < mpi.ranks; blocks *= 2) {
    const int own = mpi.rank / blocks * blocks;
    swap(call.receive + own * mpi.block_bytes, own ^ blocks, blocks, mpi.rank ^ blocks);
  }
}

/// Asks for a message that never comes, as an application does while it computes.
void poll_in_vain(MpiRank& mpi, const Call& /*call*/) {
  int has_come = 0;
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, MpiRank::kTag + 1, mpi.comm, &has_come, MPI_STATUS_IGNORE),
            "MPI_Iprobe");
  if (has_come != 0) throw run_error("MPI_Iprobe found a message that no rank has sent");
}

// clang-format off
constexpr auto kPointToPointBenchmarks = std::to_array<Benchmark>({
    {.name = "pingpong", .mpi_calls = ping_pong,
     .origin = [](To to) {
       // Each thread receives in a block of its own, and all send the first.
       if (to.messaging.most_threads() > 0)
         return to.block < to.messaging.threads.at(to.rank) ? From({1 - to.rank, 0}) : From();
       return to.in_place ? From({to.rank % (to.ranks / 2), 0}) : from_partner(to); },
     .ranks = RankRule::two, .legs = [](const Messaging&, int) { return 2; }},
    {.name = "pingping", .mpi_calls = ping_ping, .origin = from_partner, .ranks = RankRule::two,
     .swaps = true},
    {.name = "hypercube", .mpi_calls = hypercube, .origin = gathered,
     .ranks = RankRule::power_of_two, .in_steps = true, .int_limit = IntLimit::elements},
    {"poll", poll_in_vain, [](To) { return From(); }},
    {.name = "sendrecv", .mpi_calls = sendrecv,
     .origin = [](To to) { return From({neighbour(to, -1), 0}); }, .swaps = true},
    {.name = "exchange", .mpi_calls = exchange,
     .origin = [](To to) { return From({neighbour(to, to.block == 0 ? -1 : 1), to.block}); },
     .swaps = true},
});
// clang-format on

}  // namespace

std::span<const Benchmark> point_to_point_benchmarks() { return kPointToPointBenchmarks; }

}  // namespace nbodymark
