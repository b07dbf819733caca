#pragma once

#include <optional>
#include <set>
#include <vector>

#include "nbodymark/collective/measurement.hpp"
#include "nbodymark/collective/pair_matrix.hpp"
#include "nbodymark/collective/plan.hpp"
#include "nbodymark/table/append_file.hpp"
#include "src/collective/pair_ends.hpp"

namespace nbodymark {

/// One line of the plan: a series at one size.
struct Probe {
  const Series* series;
  std::size_t elements;
};

/// What a rank tells the root of one probe on its rail.
struct RailResult {
  CallTimes times;
  std::optional<std::uint64_t> wrong;  ///< elements that this rank received
};

/// Where the root sends the results of --pairs: a matrix for each probe, and rows to the CSV.
class PairRecorder {
 public:
  PairRecorder(const Job& job, const SweepOptions& options, const RunRecord& record,
               const Ends& ends, const std::vector<Probe>& probes);

  /// A pair is as slow as its slowest rail.
  void add(std::size_t probe_number, const EndPair& pair, const std::vector<RailResult>& by_rank,
           std::uint64_t trial);

  /// In any probe, so far.
  [[nodiscard]] std::set<EndPair> slow_pairs() const;
  [[nodiscard]] bool any_wrong() const { return any_wrong_; }
  void print_matrices() const;

 private:
  const Job& job_;
  const SweepOptions& options_;
  const Ends& ends_;
  const std::vector<Probe>& probes_;
  std::vector<PairMatrix> matrices_;  ///< by probe
  std::string run_id_;
  std::optional<AppendFile> csv_;
  bool any_wrong_ = false;
};

}  // namespace nbodymark
