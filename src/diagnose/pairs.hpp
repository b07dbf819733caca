#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "nbodymark/diagnose/pair_matrix.hpp"
#include "src/diagnose/evidence.hpp"

namespace nbodymark {

/// Which hosts share a leaf switch.
struct Switches {
  enum class Source { none, slurm, bandwidth, latency };

  Source source = Source::none;
  std::vector<int> of_name;  ///< an index into `names`, or -1; empty without a source
  Cells names;               ///< empty strings unless Slurm gave them
};

/// A series of links. Its hosts are its ends, numbered from 0 as the run's names are ordered.
struct TimedPairs {
  TimedPairs(const Evidence& evidence, const HostSeries& series);

  [[nodiscard]] int size() const { return static_cast<int>(name_of_end.size()); }
  [[nodiscard]] std::size_t count() const { return all.subjects.size(); }
  [[nodiscard]] EndPair ends(std::size_t at) const {
    return {end_of_name[all.subjects[at].first], end_of_name[all.subjects[at].second]};
  }
  [[nodiscard]] Subject subject(const EndPair& pair) const {
    return {name_of_end[pair.first], name_of_end[pair.second]};
  }
  [[nodiscard]] std::size_t index(const EndPair& pair) const {
    return std::ranges::lower_bound(all.subjects, subject(pair)) - all.subjects.begin();
  }
  /// The best of the trials that all pairs had. Later ones ran without the load of a whole round.
  [[nodiscard]] double loaded_us(std::size_t at) const {
    return std::ranges::min(std::span(all.trials[at].rates).first(all.fewest_trials));
  }
  [[nodiscard]] bool is_dense() const {
    return 8 * count() >= 3 * name_of_end.size() * (name_of_end.size() - 1);
  }
  [[nodiscard]] bool is_large() const { return bytes >= kLargeMessageBytes; }
  [[nodiscard]] PairMatrix blank_matrix() const { return {size(), bytes}; }

  SubjectTrials all;
  std::size_t bytes;
  std::vector<int> end_of_name;
  std::vector<int> name_of_end;
  std::vector<int> order;  ///< the ends, in network_order
  std::vector<int> place;  ///< each end's index in `order`
};

/// From Slurm if it knows of several. Otherwise from the bandwidths of all pairs, or from
/// latencies.
Switches find_switches(const Evidence& evidence);

/// The slowest pair of each two blocks of neighbouring hosts, in few enough cells for a page.
std::vector<HeatCell> heat_cells(const Evidence& evidence, const TimedPairs& pairs,
                                 const PairMatrix& matrix, const Switches& switches);

}  // namespace nbodymark
