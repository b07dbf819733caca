#pragma once

#include "nbodymark/results/results.hpp"
#include "nbodymark/schema/operations.hpp"
#include "nbodymark/schema/profile_row.hpp"

namespace nbodymark {

/// A row of a profile, with its rows of NAME.calls.csv.
struct ProfiledRun {
  RowIndex row;
  std::string application;
  int ranks;
  double runtime;
  double mpi_seconds;      ///< the mean over the ranks
  double busiest_seconds;  ///< the longest that a rank spent outside MPI
  std::vector<CallsRow> calls;
};

/// The rows of a NAME.calls.csv by run_id, and none if the file is absent.
std::map<std::string, std::vector<CallsRow>> read_calls(const std::string& path,
                                                        Messages& messages);

/// The numbers that must be loaded for profiled_runs().
Cells profile_columns();

/// The selected runs that succeeded, in the files' order. Throws a usage error if some of their
/// calls are missing.
std::vector<ProfiledRun> profiled_runs(const Results& results, Messages& messages);

/// The case of a sweep that stands for some calls.
struct TimedAs {
  const Operation* operation;
  int ranks;
  std::uint64_t bytes;
  std::uint64_t calls;
  bool is_blocking_collective = false;
};

/// Nothing for calls that send nothing to another rank, and for those that no sweep times.
std::optional<TimedAs> timed_as(const CallsRow& calls, int world_ranks);

/// Whether the function's time is spent on the transfers of other calls, as in MPI_Wait.
bool completes_transfers(std::string_view function);

}  // namespace nbodymark
