// One-sided calls that change block 0 of the target's receive buffer atomically. Those that fetch
// its old value put that in block 1 of the origin's.

#include <array>

#include "src/sweep/benchmarks/origins.hpp"
#include "src/sweep/benchmarks/window.hpp"

namespace nbodymark {
namespace {

using namespace origins;

void accumulate_at(MpiRank& mpi, const Call& call, int target) {
  check_mpi(
      MPI_Accumulate(call.send, mpi.count, mpi.type, target, mpi.window->displacement(call.receive),
                     mpi.count, mpi.type, mpi_op(call.reduction), mpi.window->handle()),
      "MPI_Accumulate");
}

void accumulate(MpiRank& mpi, const Call& call) {
  mpi.window->in_turns([&] { accumulate_at(mpi, call, mpi.partner); });
}

void accumulate_to_root(MpiRank& mpi, const Call& call) {
  mpi.window->one_epoch([&] { accumulate_at(mpi, call, 0); });
}

void get_accumulate(MpiRank& mpi, const Call& call) {
  mpi.window->in_turns([&] {
    check_mpi(
        MPI_Get_accumulate(call.send, mpi.count, mpi.type, call.receive + mpi.block_bytes,
                           mpi.count, mpi.type, mpi.partner, mpi.window->displacement(call.receive),
                           mpi.count, mpi.type, mpi_op(call.reduction), mpi.window->handle()),
        "MPI_Get_accumulate");
  });
}

void fetch_and_op(MpiRank& mpi, const Call& call) {
  mpi.window->in_turns([&] {
    check_mpi(MPI_Fetch_and_op(call.send, call.receive + mpi.block_bytes, mpi.element, mpi.partner,
                               mpi.window->displacement(call.receive), mpi_op(call.reduction),
                               mpi.window->handle()),
              "MPI_Fetch_and_op");
  });
}

/// The send buffer holds the new value, and then the one to compare with.
void compare_and_swap(MpiRank& mpi, const Call& call) {
  mpi.window->in_turns([&] {
    check_mpi(MPI_Compare_and_swap(call.send, call.send + mpi.block_bytes,
                                   call.receive + mpi.block_bytes, mpi.element, mpi.partner,
                                   mpi.window->displacement(call.receive), mpi.window->handle()),
              "MPI_Compare_and_swap");
  });
}

constexpr From afterwards(To to, Origin changed, Origin fetched) {
  if (to.block == 0) return is_turn_target(to) ? From(changed) : std::nullopt;
  return has_turn(to) ? From(fetched) : std::nullopt;
}

constexpr From summed(To to) { return afterwards(to, {Origin::kAllRanks, 0}, {1, 0}); }
constexpr From second_operand(To to) { return to.block == 0 ? From({1, 0}) : std::nullopt; }

/// Every other check has a value that must not be swapped. The two operands differ at each place.
constexpr Origin compared(To to) { return {to.is_odd_round ? 0 : 1, 1}; }
constexpr From swapped(To to) {
  return afterwards(to, to.is_odd_round ? Origin{0, 0} : compared(to), compared(to));
}

constexpr Benchmark of_atomic(std::string_view name, void (*calls)(MpiRank&, const Call&),
                              bool has_one_size, From (*origin)(To) = summed,
                              From (*before)(To) = second_operand) {
  return {.name = name,
          .mpi_calls = calls,
          .origin = origin,
          .ranks = RankRule::two,
          .legs = turns,
          .has_in_place = false,
          .int_limit = IntLimit::block,
          .exposed = Exposed::receive,
          .operands = Operands::two,
          .before = before,
          .has_one_size = has_one_size};
}

// clang-format off
constexpr auto kAtomicBenchmarks = std::to_array<Benchmark>({
    of_atomic("accumulate", accumulate, false),
    of_atomic("get_accumulate", get_accumulate, false),
    of_atomic("fetch_and_op", fetch_and_op, true),
    of_atomic("compare_and_swap", compare_and_swap, true, swapped,
              [](To to) { return to.block == 0 ? From(compared(to)) : From(); }),
    {.name = "accumulate_to_root", .mpi_calls = accumulate_to_root,
     .origin = [](To to) { return to.rank == 0 ? reduced(to) : From(); }, .has_in_place = false,
     .int_limit = IntLimit::block, .exposed = Exposed::receive, .all_are_origins = true,
     .operands = Operands::one_more_than_ranks, .before = [](To to) { return From({to.ranks, 0}); }},
});
// clang-format on

}  // namespace

std::span<const Benchmark> atomic_benchmarks() { return kAtomicBenchmarks; }

}  // namespace nbodymark
