#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "nbodymark/nbody/options.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

/// What the output file already holds of one case.
struct EarlierTrials {
  std::set<std::uint64_t> trials;
  std::uint64_t steps = 0;
  bool any_wrong = false;
  std::map<std::string, std::size_t>
      state_hashes;  ///< how many right trials of this build had each
};

/// The rows of earlier launches with the same trial length. It reads the file once.
class EarlierRows {
 public:
  explicit EarlierRows(const NbodyOptions& options);

  /// `blank` holds the case's settings, and no results.
  [[nodiscard]] EarlierTrials of(const NbodyRow& blank) const;

 private:
  Cells settings_;  ///< the columns that must match, of those that the file has
  std::map<std::string, EarlierTrials> by_settings_;
};

/// For the run record: "0.5 s" or "100 steps".
std::string trial_length(const NbodyOptions& options);

}  // namespace nbodymark
