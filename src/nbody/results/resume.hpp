#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "nbodymark/nbody/options.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

struct EarlierRow {
  std::size_t place;  ///< in the file
  std::uint64_t trial;
  std::uint64_t steps;
  std::string variant;
  bool is_wrong;
  std::string state_hash;  ///< empty unless this build made it, as is the next
  std::string identity;
  double seconds;
  double interactions_per_second;
  std::optional<double> comm_seconds;
  std::optional<double> wait_seconds;
};

/// What the output file already holds of one case.
struct EarlierTrials {
  std::set<std::uint64_t> trials;
  std::uint64_t steps = 0;
  bool any_wrong = false;
  /// The rows whose status new trials may change: the right ones, or else those of a tied vote.
  std::vector<const EarlierRow*> comparable;
  std::vector<NbodyRow> timings;  ///< of the right rows: their settings, times and rate
};

/// The rows of earlier runs with the same trial length. It reads the file once.
class EarlierRows {
 public:
  explicit EarlierRows(const NbodyOptions& options);

  /// `blank` holds the case's settings, and no results. Rows of another variant do not count, but
  /// those that name none do.
  [[nodiscard]] EarlierTrials of(const NbodyRow& blank) const;

  /// The rows with these settings and any variant, in the file's order.
  [[nodiscard]] std::span<const EarlierRow> rows_like(const NbodyRow& blank) const;

 private:
  Cells settings_;  ///< the columns that must match, of those that the file has
  std::map<std::string, std::vector<EarlierRow>> by_settings_;
};

/// For the run record: "0.5 s" or "100 steps".
std::string trial_length(const NbodyOptions& options);

}  // namespace nbodymark
