#include "src/diagnose/layers.hpp"

#include <map>

#include "src/diagnose/spread.hpp"

namespace nbodymark {
namespace {

/// That percentile of those ends' times that are finite, or nothing.
Number time_of(const std::vector<int>& ends, const std::vector<double>& time_of_end_us,
               int percent) {
  std::vector<double> times;
  for (const int end : ends) {
    if (std::isfinite(time_of_end_us[end])) times.push_back(time_of_end_us[end]);
  }
  return times.empty() ? Number() : percentile(times, percent);
}

std::vector<bool> ends_below(const std::vector<WeakSwitch>& switches, int ends) {
  std::vector<bool> is_below(ends);
  for (const WeakSwitch& weak : switches) {
    for (const int end : weak.ends) is_below[end] = true;
  }
  return is_below;
}

}  // namespace

Layers::Layers(const TimedPairs& pairs, const PairMatrix& best, const Switches& switches)
    : pairs_(pairs), best_(best), switches_(switches), groups_(switches.names.size()) {
  for (const int end : pairs.order) {
    if (switch_of(end) >= 0) groups_[switch_of(end)].push_back(end);
  }
  int neighbours = 0;
  for (std::size_t at = 0; at < pairs.count(); ++at)
    neighbours += are_neighbours(pairs.ends(at)) ? 1 : 0;
  has_ring_ =
      pairs.size() > kMostEndsForAllPairs && !pairs.is_dense() && neighbours == pairs.size();
}

bool Layers::are_neighbours(const EndPair& pair) const {
  const int distance = std::abs(pairs_.place[pair.first] - pairs_.place[pair.second]);
  return distance == 1 || distance == pairs_.size() - 1;
}

bool Layers::is_near(const EndPair& pair) const {
  if (groups_.empty()) return !has_ring_ || are_neighbours(pair);
  return switch_of(pair.first) == switch_of(pair.second) ||
         (has_ring_ && pairs_.is_large() && are_neighbours(pair));
}

/// Without known switches, neighbours that are all slow with every far partner must share one.
std::vector<WeakSwitch> Layers::weak_runs(const std::vector<double>& far_us, double factor) const {
  constexpr std::size_t kFewestHosts = 3;
  const double baseline_us = time_of(pairs_.order, far_us, 50).value_or(0);
  std::vector<std::vector<int>> runs(1);
  for (const int end : pairs_.order) {
    if (!std::isfinite(far_us[end])) continue;
    if (far_us[end] > factor * baseline_us) {
      runs.back().push_back(end);
    } else if (!runs.back().empty()) {
      runs.emplace_back();
    }
  }
  std::vector<WeakSwitch> weak;
  for (const std::vector<int>& run : runs) {
    if (run.size() >= kFewestHosts)
      weak.push_back({run, time_of(run, far_us, 50).value_or(0), baseline_us});
  }
  return weak;
}

std::vector<WeakSwitch> Layers::weak_switches(const PairVerdict& near) const {
  // A host's best far pair depends least on its partners' switches.
  std::vector<double> far_us(pairs_.size(), HUGE_VAL);
  for (std::size_t at = 0; at < pairs_.count(); ++at) {
    const auto [a, b] = pairs_.ends(at);
    if (is_near({a, b})) continue;
    for (const int end : {a, b}) far_us[end] = std::min(far_us[end], pairs_.loaded_us(at));
  }
  for (const int end : near.slow_ends) far_us[end] = HUGE_VAL;
  std::vector<double> finite = far_us;
  std::erase(finite, HUGE_VAL);
  if (finite.empty()) return {};
  const double factor =
      pairs_.is_large() ? std::clamp(std::exp(3 * log_sigma(finite)), kLeastGap, 1.6) : 3;
  if (groups_.empty()) return weak_runs(far_us, factor);

  // Weak uplinks slow all the hosts below them, and flows that chance on one uplink only some.
  std::vector<Number> fastest;
  std::vector<Number> levels;
  std::vector<std::size_t> sizes;
  for (const std::vector<int>& group : groups_) {
    fastest.push_back(time_of(group, far_us, 20));
    levels.push_back(time_of(group, far_us, 50));
    sizes.push_back(group.size());
  }
  std::ranges::sort(sizes, std::greater());
  // Bandwidths join all the switches with good uplinks into one large group.
  const bool has_good_rest = switches_.source == Switches::Source::bandwidth && pairs_.is_large() &&
                             sizes[0] >= 2 * sizes[1];
  std::vector<WeakSwitch> weak;
  for (std::size_t own = 0; own < groups_.size(); ++own) {
    const std::vector<int>& ends = groups_[own];
    std::vector<double> others_us;
    for (std::size_t other = 0; other < groups_.size(); ++other) {
      if (other == own || !levels[other]) continue;
      // More hosts get a smaller share of the same uplinks.
      const double crowding =
          static_cast<double>(ends.size()) / static_cast<double>(groups_[other].size());
      others_us.push_back(levels[other].value_or(0) *
                          (pairs_.is_large() ? std::max(crowding, 1.0) : 1));
    }
    if (ends.size() < 2 || (has_good_rest ? ends.size() == sizes[0] : others_us.size() < 2))
      continue;
    const double baseline_us = has_good_rest ? near.baseline_us : percentile(others_us, 50);
    if (fastest[own] > factor * baseline_us)
      weak.push_back({ends, levels[own].value_or(0), baseline_us, switches_.names[own]});
  }
  return weak;
}

/// With static routes, flows share uplinks by chance, and a few rounds may all be unlucky for one
/// switch. So it must be slower than three quarters of the far pairs of the others.
void Layers::drop_chance_collisions(std::vector<WeakSwitch>& switches) const {
  const std::vector<bool> is_below = ends_below(switches, pairs_.size());
  std::vector<double> others_us;
  for (std::size_t at = 0; at < pairs_.count(); ++at) {
    const auto [a, b] = pairs_.ends(at);
    if (!is_near({a, b}) && !is_below[a] && !is_below[b]) others_us.push_back(pairs_.loaded_us(at));
  }
  if (others_us.empty()) return;
  const double common_us = percentile(others_us, 75);
  std::erase_if(switches,
                [&](const WeakSwitch& weak) { return weak.time_us <= kLeastGap * common_us; });
}

/// A tree of several levels has a usual time for each two switches, so times are scaled to one.
PairMatrix Layers::far_matrix(const std::vector<bool>& is_left_out, double& baseline_us) const {
  constexpr std::size_t kFewestPairs = 6;
  constexpr double kSlowestLevel = 4;
  std::map<EndPair, std::vector<std::size_t>> by_switches;
  std::vector<double> all_us;
  for (std::size_t at = 0; at < pairs_.count(); ++at) {
    const auto [a, b] = pairs_.ends(at);
    if (is_near({a, b}) || is_left_out[a] || is_left_out[b]) continue;
    by_switches[std::minmax({switch_of(a), switch_of(b)})].push_back(at);
    all_us.push_back(pairs_.loaded_us(at));
  }
  PairMatrix far = pairs_.blank_matrix();
  if (all_us.empty()) return far;
  baseline_us = median(all_us);
  std::map<EndPair, double> levels;  // as factors of the baseline
  std::vector<std::vector<double>> levels_of_switch(groups_.size());
  for (const auto& [both, block] : by_switches) {
    if (block.size() < kFewestPairs || both.first < 0 ||
        std::min(groups_[both.first].size(), groups_[both.second].size()) < 2)
      continue;
    std::vector<double> times;
    for (const std::size_t at : block) times.push_back(pairs_.loaded_us(at));
    const double level = levels[both] = median(times) / baseline_us;
    for (const int own : {both.first, both.second}) levels_of_switch[own].push_back(level);
  }
  // A level is the tree's own only if it is usual for one of the two switches.
  for (auto& [both, level] : levels) {
    level = std::min({level, kSlowestLevel,
                      std::max(percentile(levels_of_switch[both.first], 50),
                               percentile(levels_of_switch[both.second], 50))});
  }
  for (const auto& [both, block] : by_switches) {
    const double scale = levels.contains(both) ? std::max(levels.at(both), 1.0) : 1;
    for (const std::size_t at : block) {
      const auto [a, b] = pairs_.ends(at);
      // A pair that is faster when timed again must not lower the median for the others.
      const double time_us = best_.time_us(a, b) / scale;
      far.add({a, b}, std::max(time_us, std::min(baseline_us, pairs_.loaded_us(at) / scale)));
    }
  }
  return far;
}

LayerVerdict Layers::verdict(const std::vector<EndPair>& also_slow) const {
  const auto with_also_slow = [&](const PairMatrix& matrix, const std::vector<EndPair>& slow) {
    std::vector<EndPair> all;
    std::ranges::set_union(slow, also_slow, std::back_inserter(all));
    std::erase_if(all, [&](const EndPair& pair) {
      return !std::isfinite(matrix.time_us(pair.first, pair.second));
    });
    return all;
  };
  PairMatrix near = pairs_.blank_matrix();
  for (std::size_t at = 0; at < pairs_.count(); ++at) {
    const auto [a, b] = pairs_.ends(at);
    if (is_near({a, b})) near.add({a, b}, best_.time_us(a, b));
  }
  const std::vector<EndPair> slow_near = with_also_slow(near, near.slow_pairs());
  LayerVerdict found{near.blame(slow_near)};
  std::vector<std::size_t> slow_partners(pairs_.size());
  for (const auto& [a, b] : slow_near) {
    ++slow_partners[a];
    ++slow_partners[b];
  }
  // A host that is fast with a near partner has no fault of its own.
  std::vector<bool> is_cleared(pairs_.size());
  for (int end = 0; end < pairs_.size(); ++end) {
    is_cleared[end] = slow_partners[end] < near.partners(end);
    // Among slow hosts, the last would escape, since its pairs are put down to the others.
    if (!is_cleared[end] && !groups_.empty() && near.partners(end) >= 3 &&
        best_.median_us(end) * kLeastGap > near.median_us(end) &&
        std::ranges::count(found.slow_ends, end) == 0)
      found.slow_ends.push_back(end);
  }
  found.weak_switches = weak_switches(found);
  if (has_ring_) drop_chance_collisions(found.weak_switches);
  std::vector<bool> is_explained = ends_below(found.weak_switches, pairs_.size());
  std::erase_if(found.slow_links, [&](const EndPair& pair) {
    return is_explained[pair.first] != is_explained[pair.second];
  });
  for (const int end : found.slow_ends) is_explained[end] = true;

  const PairMatrix far = far_matrix(is_explained, found.far_baseline_us);
  const PairVerdict more =
      far.blame(with_also_slow(far, far.slow_pairs(PairMatrix::Paths::shared)), 0.75, is_cleared);
  found.slow_ends.insert(found.slow_ends.end(), more.slow_ends.begin(), more.slow_ends.end());
  found.slow_links.insert(found.slow_links.end(), more.slow_links.begin(), more.slow_links.end());
  if (found.baseline_us == 0) found.baseline_us = found.far_baseline_us;
  return found;
}

Network Layers::network(const LayerVerdict& verdict, const Cells& lists,
                        double gbs_at_one_us) const {
  std::vector<int> order = pairs_.order;
  std::ranges::sort(order, {},
                    [&](int end) { return std::pair(switch_of(end), pairs_.place[end]); });
  const int half = pairs_.size() / 2;
  std::vector<bool> is_in_first_half(order.size());
  for (int at = 0; at < half; ++at) is_in_first_half[order[at]] = true;
  std::vector<double> near_us;
  std::vector<std::array<std::vector<double>, 2>> within_and_across(groups_.size());
  double sum_gbs = 0;
  double count = 0;
  for (std::size_t at = 0; at < pairs_.count(); ++at) {
    const auto [a, b] = pairs_.ends(at);
    const double gbs = gbs_at_one_us / pairs_.loaded_us(at);
    if (is_near({a, b})) near_us.push_back(pairs_.loaded_us(at));
    if (is_in_first_half[a] != is_in_first_half[b] && !(has_ring_ && are_neighbours({a, b}))) {
      sum_gbs += gbs;
      ++count;
    }
    for (const int own : {switch_of(a), switch_of(b)}) {
      if (own >= 0) within_and_across[own].at(switch_of(a) == switch_of(b) ? 0 : 1).push_back(gbs);
    }
  }
  constexpr std::array kSources{"", "Slurm's topology", "the bandwidths", "the latencies"};
  Network network{.source = kSources.at(static_cast<std::size_t>(switches_.source)),
                  .is_inferred = !groups_.empty() && switches_.source != Switches::Source::slurm,
                  .bisection_gbs = count == 0 ? 0 : half * sum_gbs / count};
  if (verdict.far_baseline_us > 0 && !near_us.empty())
    network.oversubscription = std::max(verdict.far_baseline_us / median(near_us), 1.0);
  const auto middle = [](const std::vector<double>& rates) {
    return rates.empty() ? Number() : median(rates);
  };
  for (std::size_t own = 0; own < groups_.size(); ++own) {
    network.switches.push_back({switches_.names[own], lists[own], groups_[own].size(),
                                middle(within_and_across[own][0]),
                                middle(within_and_across[own][1])});
  }
  return network;
}

}  // namespace nbodymark
