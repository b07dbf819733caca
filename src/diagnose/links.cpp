// Pairs of hosts against the other pairs.

#include <algorithm>
#include <numeric>

#include "nbodymark/core/host_list.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/diagnose/pair_matrix.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/diagnose/evidence.hpp"

namespace nbodymark {
namespace {

/// The series' hosts, numbered from 0 as the run's names are ordered, and its times.
struct Pairs {
  Pairs(const HostSeries& series, std::size_t names) : all(series.samples), end_of_name(names, -1) {
    for (const auto& [a, b] : all.subjects) end_of_name[a] = end_of_name[b] = 0;
    for (int name = 0; name < std::ssize(end_of_name); ++name) {
      if (end_of_name[name] < 0) continue;
      end_of_name[name] = static_cast<int>(name_of_end.size());
      name_of_end.push_back(name);
    }
    matrix = PairMatrix(static_cast<int>(name_of_end.size()),
                        static_cast<std::size_t>(std::clamp(series.bytes, 0.0, 0x1p52)));
  }

  [[nodiscard]] EndPair ends(std::size_t at) const {
    return {end_of_name[all.subjects[at].first], end_of_name[all.subjects[at].second]};
  }
  [[nodiscard]] Subject subject(const EndPair& pair) const {
    return {name_of_end[pair.first], name_of_end[pair.second]};
  }
  [[nodiscard]] std::size_t index(const EndPair& pair) const {
    return std::ranges::lower_bound(all.subjects, subject(pair)) - all.subjects.begin();
  }

  SubjectTrials all;
  std::vector<int> end_of_name;
  std::vector<int> name_of_end;
  PairMatrix matrix{0, 0};
};

/// The slowest pair of each two blocks of neighbouring hosts, in few enough cells for a page.
std::vector<HeatCell> heat_cells(const Evidence& evidence, const Pairs& pairs) {
  constexpr std::size_t kMostBlocks = 128;
  const std::size_t ends = pairs.name_of_end.size();
  const auto name = [&](std::size_t end) { return evidence.host(pairs.name_of_end[end]); };
  std::vector<std::size_t> order(ends);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, is_host_before, name);
  const std::size_t width = (ends + kMostBlocks - 1) / kMostBlocks;
  std::vector<std::size_t> block(ends);
  for (std::size_t at = 0; at < ends; ++at) block[order[at]] = at / width;
  std::vector<double> slowest_us(kMostBlocks * kMostBlocks);
  for (std::size_t at = 0; at < pairs.all.subjects.size(); ++at) {
    const auto [a, b] = pairs.ends(at);
    double& cell =
        slowest_us[std::min(block[a], block[b]) * kMostBlocks + std::max(block[a], block[b])];
    cell = std::max(cell, pairs.matrix.time_us(a, b));
  }
  std::vector<HeatCell> cells;
  for (std::size_t at = 0; at < slowest_us.size(); ++at) {
    if (slowest_us[at] > 0) {
      cells.push_back({name(order[at / kMostBlocks * width]), name(order[at % kMostBlocks * width]),
                       slowest_us[at], width});
    }
  }
  return cells;
}

/// A member for each host, in the order of the ends, and then one for each link at fault.
template <class Mark>
std::vector<Finding> members_of(const Evidence& evidence, const HostSeries& series,
                                const Pairs& pairs, const PairVerdict& verdict, Mark mark) {
  std::vector<Finding> members;
  const auto add = [&](const EndPair& pair, double value, bool is_at_fault) {
    Finding& member = members.emplace_back(evidence.finding("links", pairs.subject(pair)));
    member.part = series.rail;
    member.value = value;
    member.baseline = verdict.baseline_us;
    mark(member, pair, is_at_fault);
  };
  for (int end = 0; end < std::ssize(pairs.name_of_end); ++end)
    add({end, end}, pairs.matrix.median_us(end), std::ranges::count(verdict.slow_ends, end) > 0);
  for (const EndPair& link : verdict.slow_links)
    add(link, pairs.matrix.time_us(link.first, link.second), true);
  return members;
}

void compare_with_limit(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis) {
  Pairs pairs(series, evidence.names.size());
  std::vector<double> values;
  std::vector<EndPair> missed;
  for (std::size_t at = 0; at < pairs.all.subjects.size(); ++at) {
    values.push_back(pairs.all.median_for(series.rule->bound, at));
    pairs.matrix.add(pairs.ends(at), values.back());
    if (!series.rule->bound.holds(values.back())) missed.push_back(pairs.ends(at));
  }
  PairVerdict verdict = pairs.matrix.blame(missed);
  if (missed.size() == values.size() && values.size() > 1) {  // no end is left to clear another
    verdict = {0, std::vector<int>(pairs.name_of_end.size())};
    std::iota(verdict.slow_ends.begin(), verdict.slow_ends.end(), 0);
  }
  verdict.baseline_us = median(values);
  diagnosis.limits.push_back(
      {.column = series.rule->bound.column,
       .members = members_of(evidence, series, pairs, verdict,
                             [&](Finding& member, const EndPair& pair, bool is_at_fault) {
                               apply_limit(*series.rule, is_at_fault, member);
                               member.unconfirmed &=
                                   pair.first == pair.second ||
                                   !pairs.all.was_measured_again(pairs.index(pair));
                             }),
       .rule = series.rule});
}

/// Gives the pairs whose rate sank their late times, which their best ones would hide.
std::vector<EndPair> add_times(const Evidence& evidence, const HostSeries& series, Pairs& pairs) {
  std::map<std::size_t, double> late_us;
  if (series.bytes >= kLargeMessageBytes && evidence.is_soak(pairs.all)) {
    std::vector<CopyTrials> rates = pairs.all.trials;
    for (CopyTrials& own : rates) {
      for (double& value : own.rates) value = 1 / value;
    }
    for (const SlowCopy& slow : find_sinking_copies(rates, series.metric->least_share))
      late_us[slow.index] = 1 / slow.rate;
  }
  std::vector<EndPair> sunk;
  for (std::size_t at = 0; at < pairs.all.subjects.size(); ++at) {
    const bool sank = late_us.contains(at);
    pairs.matrix.add(pairs.ends(at),
                     sank ? late_us[at] : std::ranges::min(pairs.all.trials[at].rates));
    if (sank) sunk.push_back(pairs.ends(at));
  }
  return sunk;
}

}  // namespace

void judge_links(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis) {
  if (series.rule != nullptr) return compare_with_limit(evidence, series, diagnosis);
  Pairs pairs(series, evidence.names.size());
  const std::vector<EndPair> sunk = add_times(evidence, series, pairs);
  std::vector<EndPair> slow;
  std::ranges::set_union(pairs.matrix.slow_pairs(), sunk, std::back_inserter(slow));
  std::set<int> sunk_ends;
  std::set<int> retimed_ends;
  for (const auto& [a, b] : sunk) sunk_ends.insert({a, b});
  for (const auto& [a, b] : slow) {
    if (pairs.all.was_measured_again(pairs.index({a, b}))) retimed_ends.insert({a, b});
  }

  const bool is_large = series.bytes >= kLargeMessageBytes;
  const auto mark = [&](Finding& member, const EndPair& pair, bool is_at_fault) {
    const bool is_host = pair.first == pair.second;
    member.metric = is_large ? "bandwidth" : series.metric->name;
    member.unit = is_large ? "GB/s" : series.metric->unit;
    const bool sank =
        is_host ? sunk_ends.contains(pair.first) : std::ranges::binary_search(sunk, pair);
    if (is_at_fault && sank && !is_host)
      member.baseline = std::ranges::min(pairs.all.trials[pairs.index(pair)].rates);
    member.scale = is_large ? Scale::rate : Scale::time;
    if (is_at_fault) {
      member.source = {series.has_median_calls ? "p50_us" : "t_avg_us", member.value.value_or(0),
                       member.baseline.value_or(0),
                       pairs.all.first_rows[is_host ? 0 : pairs.index(pair)]};
    }
    for (Number* time_us : {&member.value, &member.baseline}) {
      if (is_large) *time_us = series.gbs_at_one_us / time_us->value_or(1);
    }
    if (!is_at_fault) return;
    member.verdict = HealthVerdict::slow;
    member.cause = is_host ? series.metric->cause : "a cable or switch between the two";
    if (!is_host &&
        std::min(pairs.matrix.partners(pair.first), pairs.matrix.partners(pair.second)) < 2)
      member.cause = "either end, or the path between them";
    if (sank) member.cause = "the rate fell during the soak: " + member.cause;
    member.unconfirmed = !sank && !(is_host ? retimed_ends.contains(pair.first)
                                            : pairs.all.was_measured_again(pairs.index(pair)));
  };

  std::string column = series.has_median_calls ? "p50_us" : "t_avg_us";
  const bool limits_rate = is_large && !series.has_median_calls;
  if (limits_rate) column = "algbw_gbs";
  std::vector<double> medians;
  for (const CopyTrials& own : pairs.all.trials)
    medians.push_back(limits_rate ? series.gbs_at_one_us / median(own.rates) : median(own.rates));
  // Paths differ more than processors do, and most of all in latency.
  diagnosis.distributions.push_back(
      {series.title, column, members_of(evidence, series, pairs, pairs.matrix.blame(slow), mark),
       suggest_limit(series, column, medians, is_large ? 0.75 : 0.5), heat_cells(evidence, pairs)});
}

void judge_wrong_links(const Evidence& evidence, Diagnosis& diagnosis) {
  const auto wrong = evidence.wrong.find("links");
  if (wrong == evidence.wrong.end()) return;
  // Corruption may be rare, so two partners are enough to blame a host.
  const PairVerdict verdict = PairMatrix(static_cast<int>(evidence.names.size()), 0)
                                  .blame({wrong->second.begin(), wrong->second.end()}, 0);
  std::vector<Subject> subjects = verdict.slow_links;
  for (const int end : verdict.slow_ends) subjects.emplace_back(end, end);
  for (const Subject& subject : subjects) {
    Finding& found = diagnosis.findings.emplace_back(evidence.finding("links", subject));
    found.verdict = HealthVerdict::wrong;
    found.cause = found.peer.empty() ? "wrong data with several partners: its adapter or memory"
                                     : "wrong data: either end, or the path between them";
  }
}

}  // namespace nbodymark
