#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "nbodymark/schema/operations.hpp"
#include "nbodymark/transport/transport.hpp"

namespace nbodymark {

class MpiRank;

/// One block of one rank's receive buffer.
struct Destination {
  int rank;
  int block;
  int ranks;
  int root;
  bool in_place;
};

/// One block of one rank's send buffer, or that block reduced over all ranks.
struct Origin {
  static constexpr int kAllRanks = -1;
  int rank;
  int block;
};

/// What an operation does in one iteration, and what must come of it.
struct Benchmark {
  std::string_view name;  ///< the operation's
  void (*mpi_calls)(MpiRank& mpi, const Call& call);
  /// What a destination must hold afterwards; nothing if the calls leave it undefined.
  std::optional<Origin> (*origin)(const Destination& to);
  bool on_two_ranks = false;
  int legs = 1;                  ///< what is reported is an iteration's time over this
  bool swaps = false;            ///< in place, a rank receives into what it sends
  bool root_only_sends = false;  ///< so under MPI, its receive buffer is unused
  bool counts_in_int = false;    ///< MPI adds up all ranks' counts in an int

  [[nodiscard]] const Operation& operation() const { return *find_operation(name); }
};

// A family is one file.
std::span<const Benchmark> point_to_point_benchmarks();
std::span<const Benchmark> blocking_benchmarks();

const Benchmark& benchmark_of(const Operation& operation);

/// What MPI lacks to run such a call on that many ranks, as in "the type half"; empty if nothing.
std::string mpi_lacks(const Benchmark& benchmark, const Call& call, int ranks);

}  // namespace nbodymark
