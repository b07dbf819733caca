// Puts and gets, in the patterns of OSU, IMB-RMA and IMB-EXT.

#include <array>

#include "src/sweep/benchmarks/origins.hpp"
#include "src/sweep/benchmarks/window.hpp"

namespace nbodymark {
namespace {

using namespace origins;

/// Copies a block of the send buffer to one of the receive buffer. One of the two is the target's.
using Transfer = void (*)(MpiRank& mpi, const std::byte* send, std::byte* receive, int target);

void put(MpiRank& mpi, const std::byte* send, std::byte* receive, int target) {
  check_mpi(MPI_Put(send, mpi.count, mpi.type, target, mpi.window->displacement(receive), mpi.count,
                    mpi.type, mpi.window->handle()),
            "MPI_Put");
}

void get(MpiRank& mpi, const std::byte* send, std::byte* receive, int target) {
  check_mpi(MPI_Get(receive, mpi.count, mpi.type, target, mpi.window->displacement(send), mpi.count,
                    mpi.type, mpi.window->handle()),
            "MPI_Get");
}

template <Transfer kTransfer>
void in_turns(MpiRank& mpi, const Call& call) {
  mpi.window->in_turns([&] { kTransfer(mpi, call.send, call.receive, mpi.partner); });
}

template <Transfer kTransfer>
void with_partner(MpiRank& mpi, const Call& call) {
  mpi.window->one_epoch([&] {
    for (int message = 0; message < mpi.messaging.window; ++message) {
      const std::size_t offset_bytes = mpi.offset_bytes(message);
      kTransfer(mpi, call.send + offset_bytes, call.receive + offset_bytes, mpi.partner);
    }
  });
}

/// Each sender has its own block. In IMB they all share one, which no check could tell apart.
template <Transfer kTransfer>
void with_all(MpiRank& mpi, const Call& call) {
  mpi.window->one_epoch([&] {
    for (int distance = 1; distance < mpi.ranks; ++distance) {
      const int target = mpi.peer(distance);
      const int sender = kTransfer == put ? mpi.rank : target;
      kTransfer(mpi, call.send, call.receive + sender * mpi.block_bytes, target);
    }
  });
}

/// Block 0 moves to the left and block 1 to the right.
template <Transfer kTransfer>
void with_neighbours(MpiRank& mpi, const Call& call) {
  constexpr int kFirst = kTransfer == put ? -1 : 1;
  mpi.window->one_epoch([&] {
    kTransfer(mpi, call.send, call.receive, mpi.peer(kFirst));
    kTransfer(mpi, call.send + mpi.block_bytes, call.receive + mpi.block_bytes, mpi.peer(-kFirst));
  });
}

/// The life of a window, with one element put to the rank itself.
void create_and_free(MpiRank& mpi, const Call& call) {
  MPI_Win window = MPI_WIN_NULL;
  check_mpi(MPI_Win_create(call.receive, static_cast<MPI_Aint>(mpi.block_bytes), 1, MPI_INFO_NULL,
                           mpi.comm, &window),
            "MPI_Win_create");
  check_mpi(MPI_Win_fence(0, window), "MPI_Win_fence");
  if (mpi.block_bytes > 0)
    check_mpi(MPI_Put(call.send, 1, mpi.element, mpi.rank, 0, 1, mpi.element, window), "MPI_Put");
  check_mpi(MPI_Win_fence(0, window), "MPI_Win_fence");
  check_mpi(MPI_Win_free(&window), "MPI_Win_free");
}

constexpr From to_first(To to) { return to.rank == 0 ? from_partner(to) : std::nullopt; }
constexpr From from_first(To to) { return to.rank > 0 ? From({0, 0}) : std::nullopt; }
constexpr From from_others(To to) { return to.block != to.rank ? gathered(to) : std::nullopt; }
constexpr From others_to_first(To to) { return to.rank == 0 ? from_others(to) : std::nullopt; }
constexpr From from_neighbours(To to) {
  return Origin{neighbour(to, to.block == 0 ? 1 : -1), to.block};
}
constexpr int one_window(const Messaging& messaging, int /*ranks*/) { return messaging.window; }

enum class Origins { first, all };

constexpr Benchmark of_pair(std::string_view name, Exposed exposed, Origins origins,
                            From (*origin)(To)) {
  return {.name = name,
          .mpi_calls = exposed == Exposed::receive ? with_partner<put> : with_partner<get>,
          .origin = origin,
          .ranks = RankRule::two,
          .legs = one_window,
          .has_in_place = false,
          .exposed = exposed,
          .all_are_origins = origins == Origins::all};
}

constexpr Benchmark of_group(std::string_view name, Exposed exposed, Origins origins,
                             From (*origin)(To)) {
  return {.name = name,
          .mpi_calls = exposed == Exposed::receive ? with_all<put> : with_all<get>,
          .origin = origin,
          .has_in_place = false,
          .exposed = exposed,
          .targets = Targets::all,
          .all_are_origins = origins == Origins::all};
}

// A put reaches the target's receive buffer, and a get its send buffer.
constexpr Exposed kPuts = Exposed::receive;
constexpr Exposed kGets = Exposed::send;

// clang-format off
constexpr auto kOneSidedBenchmarks = std::to_array<Benchmark>({
    {.name = "put", .mpi_calls = in_turns<put>,
     .origin = [](To to) { return is_turn_target(to) ? from_partner(to) : From(); },
     .ranks = RankRule::two, .legs = turns, .has_in_place = false, .exposed = kPuts},
    {.name = "get", .mpi_calls = in_turns<get>,
     .origin = [](To to) { return has_turn(to) ? from_partner(to) : From(); },
     .ranks = RankRule::two, .legs = turns, .has_in_place = false, .exposed = kGets},
    of_pair("put_bw", kPuts, Origins::first, from_first_half),
    of_pair("get_bw", kGets, Origins::first, to_first),
    {.name = "put_bibw", .mpi_calls = with_partner<put>, .origin = from_partner,
     .ranks = RankRule::two, .legs = [](const Messaging& chosen, int) { return 2 * chosen.window; },
     .has_in_place = false, .exposed = kPuts, .all_are_origins = true},
    of_pair("unidir_put", kPuts, Origins::first, from_first_half),
    of_pair("unidir_get", kGets, Origins::first, to_first),
    of_pair("bidir_put", kPuts, Origins::all, from_partner),
    of_pair("bidir_get", kGets, Origins::all, from_partner),
    of_pair("put_local", kPuts, Origins::first, from_first_half),
    of_pair("get_local", kGets, Origins::first, to_first),
    of_pair("truly_passive_put", kPuts, Origins::first, from_first_half),
    of_group("one_put_all", kPuts, Origins::first, from_first),
    of_group("one_get_all", kGets, Origins::first, others_to_first),
    of_group("put_all_local", kPuts, Origins::first, from_first),
    of_group("get_all_local", kGets, Origins::first, others_to_first),
    of_group("all_put_all", kPuts, Origins::all, from_others),
    of_group("all_get_all", kGets, Origins::all, from_others),
    {.name = "exchange_put", .mpi_calls = with_neighbours<put>, .origin = from_neighbours,
     .has_in_place = false, .exposed = kPuts, .targets = Targets::neighbours, .all_are_origins = true},
    {.name = "exchange_get", .mpi_calls = with_neighbours<get>, .origin = from_neighbours,
     .has_in_place = false, .exposed = kGets, .targets = Targets::neighbours, .all_are_origins = true},
    {.name = "window", .mpi_calls = create_and_free, .origin = [](To to) { return From({to.rank, 0}); },
     .has_in_place = false, .all_are_origins = true, .moves_one_element = true},
});
// clang-format on

}  // namespace

std::span<const Benchmark> one_sided_benchmarks() { return kOneSidedBenchmarks; }

}  // namespace nbodymark
