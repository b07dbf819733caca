#pragma once

#include <vector>

#include "src/diagnose/pairs.hpp"

namespace nbodymark {

/// Hosts whose traffic is slow only where it leaves their switch.
struct WeakSwitch {
  std::vector<int> ends;
  double time_us;
  double baseline_us;
  std::string name;
};

struct LayerVerdict : PairVerdict {
  std::vector<WeakSwitch> weak_switches;
  double far_baseline_us = 0;
};

/// Divides the pairs into near ones, which show what the hosts' own adapters and cables can do, and
/// far ones, which share the uplinks of switches. Each kind is compared only with its own.
class Layers {
 public:
  /// All arguments must outlive it. `best` has each pair's best time.
  Layers(const TimedPairs& pairs, const PairMatrix& best, const Switches& switches);

  [[nodiscard]] bool is_near(const EndPair& pair) const;
  /// The pairs in `also_slow` are slow whatever their times.
  [[nodiscard]] LayerVerdict verdict(const std::vector<EndPair>& also_slow) const;
  /// For a series of bandwidths. `lists` has the host list of each switch.
  [[nodiscard]] Network network(const LayerVerdict& verdict, const Cells& lists,
                                double gbs_at_one_us) const;
  /// The ends below each switch.
  [[nodiscard]] const std::vector<std::vector<int>>& groups() const { return groups_; }

 private:
  [[nodiscard]] int switch_of(int end) const {
    return switches_.of_name.empty() ? -1 : switches_.of_name[pairs_.name_of_end[end]];
  }
  [[nodiscard]] bool are_neighbours(const EndPair& pair) const;
  [[nodiscard]] std::vector<WeakSwitch> weak_switches(const PairVerdict& near) const;
  [[nodiscard]] std::vector<WeakSwitch> weak_runs(const std::vector<double>& far_us,
                                                  double factor) const;
  void drop_chance_collisions(std::vector<WeakSwitch>& switches) const;
  [[nodiscard]] PairMatrix far_matrix(const std::vector<bool>& is_left_out,
                                      double& baseline_us) const;

  const TimedPairs& pairs_;
  const PairMatrix& best_;
  const Switches& switches_;
  std::vector<std::vector<int>> groups_;
  bool has_ring_ = false;  ///< each host met its neighbours, in rounds that left the uplinks idle
};

}  // namespace nbodymark
