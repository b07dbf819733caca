#pragma once

#include <span>
#include <string>
#include <vector>

#include "nbodymark/schema/run_record.hpp"
#include "src/sweep/backends/backend.hpp"
#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// Where one rank runs.
struct RankDevice {
  int pid;
  std::string host;
  DeviceInfo info;
};

/// What a table's heading says about the run.
struct RunDescription {
  RunRecord record;
  std::string transport;
  std::vector<std::uint64_t> sizes;  ///< as asked for
  std::vector<std::uint64_t> tensor_bytes;
  std::vector<RankDevice> devices;  ///< by rank
  std::vector<int> order;           ///< see Arrangement
};

/// Turns results into text, in the order of the calls here.
class Table {
 public:
  virtual ~Table() = default;

  virtual std::string begin_sweep(std::span<const Series> /*plan*/) { return ""; }
  virtual std::string begin_series(const Series& /*series*/) { return ""; }
  virtual std::string row(const Series& series, std::span<const CallResult> placements) = 0;
  /// `next` is null after the last.
  virtual std::string end_series(const Series& /*series*/, const Series* /*next*/) { return ""; }

  /// Reasons to fail the run, other than wrong data. The caller empties it.
  std::vector<std::string> failures;
};

}  // namespace nbodymark
