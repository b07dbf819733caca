// Finds which hosts share a switch.

#include <map>
#include <numeric>
#include <utility>

#include "nbodymark/stats/median.hpp"
#include "src/diagnose/pairs.hpp"

namespace nbodymark {
namespace {

using GroupOfEnd = std::vector<int>;

/// Agglomerative clustering, the fastest pair first: two groups merge if most of the pairs between
/// them are under the limit. A group is known by one of its ends.
GroupOfEnd merge_fast_pairs(const TimedPairs& pairs, const std::vector<std::size_t>& fastest_first,
                            double limit_us) {
  std::vector<std::map<int, int>> votes(pairs.size());  // by two groups: fast pairs less slow ones
  for (std::size_t at = 0; at < pairs.count(); ++at) {
    const auto [a, b] = pairs.ends(at);
    votes[a][b] = votes[b][a] = pairs.loaded_us(at) <= limit_us ? 1 : -1;
  }
  GroupOfEnd groups(pairs.size());
  std::iota(groups.begin(), groups.end(), 0);
  for (const std::size_t at : fastest_first) {
    if (pairs.loaded_us(at) > limit_us) break;
    const int kept = groups[pairs.ends(at).first];
    const int merged = groups[pairs.ends(at).second];
    if (kept == merged || votes[kept][merged] <= 0) continue;
    for (const auto& [other, count] : std::exchange(votes[merged], {})) {
      votes[other].erase(merged);
      if (other != kept) votes[other][kept] = votes[kept][other] += count;
    }
    std::ranges::replace(groups, merged, kept);
  }
  return groups;
}

/// Whether there are several groups, with a clear gap between the times within and across them.
bool is_clear(const TimedPairs& pairs, const GroupOfEnd& groups, const std::vector<int>& sizes) {
  constexpr double kLeastGap = 1.1;
  std::vector<double> within;
  std::vector<double> across;
  for (std::size_t at = 0; at < pairs.count(); ++at) {
    const auto [a, b] = pairs.ends(at);
    if (sizes[groups[a]] > 1 && sizes[groups[b]] > 1)
      (groups[a] == groups[b] ? within : across).push_back(pairs.loaded_us(at));
  }
  const bool has_most_ends = 4 * std::ranges::count(sizes, 1) <= pairs.size();
  return has_most_ends && !across.empty() &&
         percentile(across, 10) > kLeastGap * percentile(within, 90);
}

/// A host that is slow with all joins the nearest of its best partners, beside whom it stands out.
void join_lone_ends(const TimedPairs& pairs, const std::vector<int>& sizes,
                    const std::vector<double>& best_us, GroupOfEnd& groups) {
  constexpr double kAsGood = 1.1;
  const GroupOfEnd before = groups;
  std::vector nearest(groups.size(), std::pair(true, pairs.size()));
  for (std::size_t at = 0; at < pairs.count(); ++at) {
    const auto [a, b] = pairs.ends(at);
    for (const auto& [lone, other] : {EndPair(a, b), EndPair(b, a)}) {
      const std::pair rank(pairs.loaded_us(at) > kAsGood * best_us[lone],
                           std::abs(pairs.place[a] - pairs.place[b]));
      if (sizes[before[lone]] > 1 || sizes[before[other]] == 1 || rank >= nearest[lone]) continue;
      nearest[lone] = rank;
      groups[lone] = before[other];
    }
  }
}

/// Empty if the times show no groups.
GroupOfEnd cluster_ends(const TimedPairs& pairs) {
  std::vector<double> times(pairs.count());
  std::vector<double> best_us(pairs.size(), HUGE_VAL);
  for (std::size_t at = 0; at < pairs.count(); ++at) {
    times[at] = pairs.loaded_us(at);
    for (const int end : {pairs.ends(at).first, pairs.ends(at).second})
      best_us[end] = std::min(best_us[end], times[at]);
  }
  std::vector<std::size_t> fastest_first(pairs.count());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  std::ranges::sort(fastest_first, {}, [&](std::size_t at) { return std::pair(times[at], at); });
  for (const double factor : {1.15, 1.4, 2.0}) {
    const double limit_us = factor * median(best_us);
    // Groups leave many pairs across them.
    if (std::ranges::count_if(times, [&](double time) { return time > limit_us; }) < pairs.size())
      break;
    GroupOfEnd groups = merge_fast_pairs(pairs, fastest_first, limit_us);
    std::vector<int> sizes(groups.size());
    for (const int group : groups) ++sizes[group];
    if (!is_clear(pairs, groups, sizes)) continue;
    join_lone_ends(pairs, sizes, best_us, groups);
    return groups;
  }
  return {};
}

/// Numbers the switches in the order of their first hosts.
template <class Key>
Switches numbered(const TimedPairs& pairs, const std::vector<Key>& key_of_end,
                  Switches::Source source) {
  Switches switches{source, std::vector<int>(pairs.end_of_name.size(), -1)};
  std::map<Key, int> numbers;
  for (const int end : pairs.order) {
    const auto [entry, is_new] = numbers.try_emplace(key_of_end[end], numbers.size());
    switches.of_name[pairs.name_of_end[end]] = entry->second;
    if (is_new) switches.names.emplace_back();
    if constexpr (std::is_same_v<Key, std::string>) switches.names[entry->second] = entry->first;
  }
  return switches;
}

}  // namespace

Switches find_switches(const Evidence& evidence) {
  constexpr int kFewestHosts = 6;
  Switches found;
  for (const bool is_large : {false, true}) {
    const auto series = std::ranges::find_if(evidence.series, [&](const HostSeries& own) {
      return own.check == "links" && own.metric != nullptr && !own.samples.empty() &&
             (own.bytes >= kLargeMessageBytes) == is_large;
    });
    if (series == evidence.series.end()) continue;
    const TimedPairs pairs(evidence, *series);
    Cells known;
    for (const int name : pairs.name_of_end) known.push_back(evidence.switch_of(name));
    if (std::ranges::count(known, "") == 0 && std::ranges::count(known, known[0]) < pairs.size())
      return numbered(pairs, known, Switches::Source::slurm);
    // Neighbours on two switches are as fast as any while they have the uplinks to themselves.
    if (pairs.size() < kFewestHosts || (is_large && !pairs.is_dense())) continue;
    const GroupOfEnd groups = cluster_ends(pairs);
    if (groups.empty()) continue;
    Switches own =
        numbered(pairs, groups, is_large ? Switches::Source::bandwidth : Switches::Source::latency);
    // Where the latencies agree, each group is known to be one switch.
    if (own.of_name != found.of_name) found = std::move(own);
  }
  return found;
}

}  // namespace nbodymark
