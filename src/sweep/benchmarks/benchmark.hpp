#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "nbodymark/schema/operations.hpp"
#include "nbodymark/transport/transport.hpp"
#include "src/sweep/benchmarks/messaging.hpp"

namespace nbodymark {

class MpiRank;

/// One block of one rank's receive buffer.
struct Destination {
  int rank;
  int block;
  int ranks;
  int root;
  bool in_place;
  const Messaging& messaging;
  bool is_odd_round;  ///< of the checks, which take turns where a call has two outcomes
};

/// One block of one rank's send buffer, or that block reduced over all ranks.
struct Origin {
  static constexpr int kAllRanks = -1;
  int rank;
  int block;
};

/// How many ranks take part. In pairs, rank r works with rank r + ranks / 2.
enum class RankRule { any, two, pairs, power_of_two };
/// What must fit in an MPI int: one block's elements, or the elements or bytes of all ranks'
/// blocks.
enum class IntLimit { none, block, elements, bytes };
/// Which buffer the other rank reaches through an MPI window.
enum class Exposed { none, send, receive };

/// Whose windows an origin's one-sided calls reach.
enum class Targets { partner, neighbours, all };
/// The operands of a call that combines its data with what the destination holds. The senders give
/// operand 0, or each its own, and Benchmark::before says what the destination gives.
enum class Operands { none, two, one_more_than_ranks };

/// The calls of one iteration of an operation, and their expected result.
struct Benchmark {
  std::string_view name;  ///< the operation's, or that of its blocking form
  void (*mpi_calls)(MpiRank& mpi, const Call& call);
  /// What a destination must hold afterwards; nothing if the calls leave it undefined.
  std::optional<Origin> (*origin)(const Destination& to);
  RankRule ranks = RankRule::any;
  /// An iteration's time is divided by this before it is reported.
  int (*legs)(const Messaging& messaging, int ranks) = [](const Messaging&, int) { return 1; };
  bool has_in_place = true;
  bool swaps = false;            ///< in place, a rank receives into what it sends
  bool root_only_sends = false;  ///< so under MPI, its receive buffer is unused
  bool in_steps = false;         ///< each needs the one before, so they cannot be batched
  IntLimit int_limit = IntLimit::none;
  Exposed exposed = Exposed::none;
  Targets targets = Targets::partner;
  bool all_are_origins = false;  ///< and otherwise rank 0 alone begins the one-sided calls
  Operands operands = Operands::none;
  /// What a destination must hold before the calls; nothing if they only overwrite it.
  std::optional<Origin> (*before)(const Destination& to) = [](const Destination&) {
    return std::optional<Origin>();
  };
  bool moves_one_element = false;  ///< of each block
  bool has_one_size = false;       ///< which is one element
};

// Each family has its own file.
std::span<const Benchmark> point_to_point_benchmarks();
std::span<const Benchmark> windowed_benchmarks();
std::span<const Benchmark> one_sided_benchmarks();
std::span<const Benchmark> atomic_benchmarks();
std::span<const Benchmark> collective_benchmarks();
std::span<const Benchmark> vector_benchmarks();

const Benchmark& benchmark_of(const Operation& operation);

/// What MPI lacks to run such a call on that many ranks, as in "the type half"; empty if nothing.
std::string mpi_lacks(const Operation& operation, const Call& call, int ranks);

}  // namespace nbodymark
