// Pairs of hosts against the other pairs.

#include <algorithm>
#include <numeric>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/diagnose/layers.hpp"

namespace nbodymark {
namespace {

/// A member for each host, in the order of the ends, and then one for each link at fault.
template <class Mark>
std::vector<Finding> members_of(const Evidence& evidence, const HostSeries& series,
                                const TimedPairs& pairs, const PairMatrix& matrix,
                                const PairVerdict& verdict, Mark mark) {
  std::vector<Finding> members;
  const auto add = [&](const EndPair& pair, double value, bool is_at_fault) {
    Finding& member = members.emplace_back(evidence.finding("links", pairs.subject(pair)));
    member.part = series.rail;
    member.value = value;
    member.baseline = verdict.baseline_us;
    mark(member, pair, is_at_fault);
  };
  for (int end = 0; end < std::ssize(pairs.name_of_end); ++end)
    add({end, end}, matrix.median_us(end), std::ranges::count(verdict.slow_ends, end) > 0);
  for (const EndPair& link : verdict.slow_links)
    add(link, matrix.time_us(link.first, link.second), true);
  return members;
}

void compare_with_limit(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis) {
  const TimedPairs pairs(evidence, series);
  PairMatrix matrix = pairs.blank_matrix();
  std::vector<double> values;
  std::vector<EndPair> missed;
  for (std::size_t at = 0; at < pairs.all.subjects.size(); ++at) {
    values.push_back(pairs.all.median_for(series.rule->bound, at));
    matrix.add(pairs.ends(at), values.back());
    if (!series.rule->bound.holds(values.back())) missed.push_back(pairs.ends(at));
  }
  PairVerdict verdict = matrix.blame(missed);
  if (missed.size() == values.size() && values.size() > 1) {  // no end is left to clear another
    verdict = {0, std::vector<int>(pairs.name_of_end.size())};
    std::iota(verdict.slow_ends.begin(), verdict.slow_ends.end(), 0);
  }
  verdict.baseline_us = median(values);
  diagnosis.limits.push_back(
      {.column = series.rule->bound.column,
       .members = members_of(evidence, series, pairs, matrix, verdict,
                             [&](Finding& member, const EndPair& pair, bool is_at_fault) {
                               apply_limit(*series.rule, is_at_fault, member);
                               member.unconfirmed &=
                                   pair.first == pair.second ||
                                   !pairs.all.was_measured_again(pairs.index(pair));
                             }),
       .rule = series.rule});
}

/// Gives the pairs whose rate sank their late times, which their best ones would hide.
std::vector<EndPair> add_times(const Evidence& evidence, const HostSeries& series,
                               const TimedPairs& pairs, PairMatrix& matrix) {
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
    matrix.add(pairs.ends(at), sank ? late_us[at] : std::ranges::min(pairs.all.trials[at].rates));
    if (sank) sunk.push_back(pairs.ends(at));
  }
  return sunk;
}

/// What the timings of a slow host's pairs, or of a slow link, say of its direction.
std::string slow_direction(const Evidence& evidence, const TimedPairs& pairs, const EndPair& ends) {
  if (ends.first != ends.second) {
    const int sender = pairs.all.slow_senders[pairs.index(ends)];
    return sender < 0 ? "" : fmt::format("only from {}: ", evidence.host(sender));
  }
  const int name = pairs.name_of_end[ends.first];
  std::map<std::string, int> counts;
  int all = 0;
  for (std::size_t at = 0; at < pairs.count(); ++at) {
    if (pairs.all.subjects[at].first != name && pairs.all.subjects[at].second != name) continue;
    ++all;
    if (const int sender = pairs.all.slow_senders[at]; sender >= 0)
      ++counts[sender == name ? "it sends slowly: " : "it receives slowly: "];
  }
  const auto most =
      std::ranges::find_if(counts, [&](const auto& one) { return 2 * one.second > all; });
  return most == counts.end() ? "" : most->first;
}

/// Compares the pairs of one series with each other.
class LinkComparison {
 public:
  LinkComparison(const Evidence& evidence, const HostSeries& series, const Switches& switches)
      : evidence_(evidence),
        series_(series),
        switches_(switches),
        pairs_(evidence, series),
        matrix_(pairs_.blank_matrix()),
        sunk_(add_times(evidence, series, pairs_, matrix_)),
        layers_(pairs_, matrix_, switches),
        verdict_(layers_.verdict(sunk_)) {}

  void add_to(Diagnosis& diagnosis) const {
    std::string column = series_.has_median_calls ? "p50_us" : "t_avg_us";
    const bool limits_rate = pairs_.is_large() && !series_.has_median_calls;
    if (limits_rate) column = "algbw_gbs";
    std::vector<double> medians;
    for (const CopyTrials& own : pairs_.all.trials)
      medians.push_back(limits_rate ? series_.gbs_at_one_us / median(own.rates)
                                    : median(own.rates));
    // A host is shown with its near pairs, since its far ones tell of the switches.
    PairMatrix shown = pairs_.blank_matrix();
    for (const bool is_near : {true, false}) {
      const PairMatrix before = shown;
      for (std::size_t at = 0; at < pairs_.count(); ++at) {
        const auto [a, b] = pairs_.ends(at);
        if (is_near ? layers_.is_near({a, b}) : before.partners(a) == 0 || before.partners(b) == 0)
          shown.add({a, b}, matrix_.time_us(a, b));
      }
    }
    const auto mark = [this](Finding& member, const EndPair& pair, bool is_at_fault) {
      if (is_at_fault) explain(member, pair);
      set_units(member);
    };
    // Paths differ more than processors do, and most of all in latency.
    diagnosis.distributions.push_back(
        {series_.title, column, members_of(evidence_, series_, pairs_, shown, verdict_, mark),
         suggest_limit(series_, column, medians, pairs_.is_large() ? 0.75 : 0.5),
         heat_cells(evidence_, pairs_, matrix_, switches_)});
    for (const WeakSwitch& weak : verdict_.weak_switches) add_switch(weak, diagnosis);
    constexpr int kFewestHosts = 4;
    if (diagnosis.network || !pairs_.is_large() || pairs_.size() < kFewestHosts ||
        evidence_.ranks_stand_in)
      return;
    Cells lists;
    for (const std::vector<int>& ends : layers_.groups())
      lists.push_back(slurm_list(hosts_of(ends), diagnosis));
    diagnosis.network = layers_.network(verdict_, lists, series_.gbs_at_one_us);
  }

 private:
  [[nodiscard]] Cells hosts_of(const std::vector<int>& ends) const {
    Cells hosts;
    for (const int end : ends) hosts.push_back(evidence_.host(pairs_.name_of_end[end]));
    return hosts;
  }

  /// Its value and baseline are times until now.
  void set_units(Finding& finding) const {
    const bool is_large = pairs_.is_large();
    finding.metric = is_large ? "bandwidth" : series_.metric->name;
    finding.unit = is_large ? "GB/s" : series_.metric->unit;
    finding.scale = is_large ? Scale::rate : Scale::time;
    for (Number* time_us : {&finding.value, &finding.baseline}) {
      if (is_large) *time_us = series_.gbs_at_one_us / time_us->value_or(1);
    }
  }

  void explain(Finding& member, const EndPair& pair) const {
    const auto [a, b] = pair;
    const bool is_host = a == b;
    const auto is_own = [&](const EndPair& other) {
      return is_host ? other.first == pair.first || other.second == pair.first : other == pair;
    };
    const bool sank = std::ranges::any_of(sunk_, is_own);
    if (!is_host) {
      member.value = matrix_.time_us(a, b);
      if (!layers_.is_near(pair)) member.baseline = verdict_.far_baseline_us;
      if (sank) member.baseline = std::ranges::min(pairs_.all.trials[pairs_.index(pair)].rates);
    }
    member.source = {series_.has_median_calls ? "p50_us" : "t_avg_us", member.value.value_or(0),
                     member.baseline.value_or(0),
                     pairs_.all.first_rows[is_host ? 0 : pairs_.index(pair)]};
    member.verdict = HealthVerdict::slow;
    member.cause = is_host ? series_.metric->cause : "a cable or switch between the two";
    if (!is_host && std::min(matrix_.partners(a), matrix_.partners(b)) < 2)
      member.cause = "either end, or the path between them";
    member.cause.insert(
        0, sank ? "the rate fell during the soak: " : slow_direction(evidence_, pairs_, pair));
    bool was_retimed = !is_host && pairs_.all.was_measured_again(pairs_.index(pair));
    for (std::size_t at = 0; is_host && at < pairs_.count(); ++at)
      was_retimed |= is_own(pairs_.ends(at)) && pairs_.all.was_measured_again(at);
    member.unconfirmed = !sank && !was_retimed;
  }

  void add_switch(const WeakSwitch& weak, Diagnosis& diagnosis) const {
    Finding found{
        .check = "links",
        .part = series_.rail,
        .scope = Scope::network_switch,
        .verdict = HealthVerdict::slow,
        .value = weak.time_us,
        .baseline = weak.baseline_us,
        .cause = "the uplinks of " + (weak.name.empty() ? "their switch" : "switch " + weak.name),
        .below = hosts_of(weak.ends)};
    found.host =
        evidence_.ranks_stand_in ? join(found.below, ",") : slurm_list(found.below, diagnosis);
    set_units(found);
    diagnosis.findings.push_back(std::move(found));
  }

  const Evidence& evidence_;
  const HostSeries& series_;
  const Switches& switches_;
  TimedPairs pairs_;
  PairMatrix matrix_;
  std::vector<EndPair> sunk_;
  Layers layers_;
  LayerVerdict verdict_;
};

void judge_wrong_links(const Evidence& evidence, Diagnosis& diagnosis) {
  const auto wrong = evidence.wrong.find("links");
  if (wrong == evidence.wrong.end()) return;
  // Corruption may be rare, so two partners are enough to blame a host.
  const PairVerdict verdict = PairMatrix(static_cast<int>(evidence.names.size()), 0)
                                  .blame({wrong->second.begin(), wrong->second.end()}, 0);
  std::vector<Subject> subjects = verdict.slow_links;
  for (const int end : verdict.slow_ends) subjects.emplace_back(end, end);
  std::set<Subject> all = evidence.timed_pairs();
  all.insert(wrong->second.begin(), wrong->second.end());
  const bool is_general = subjects.size() > 1 && 4 * wrong->second.size() > 3 * all.size();
  for (const Subject& subject : subjects) {
    Finding& found = diagnosis.findings.emplace_back(evidence.finding("links", subject));
    found.verdict = HealthVerdict::wrong;
    found.cause = found.peer.empty() ? "wrong data with several partners: its adapter or memory"
                                     : "wrong data: either end, or the path between them";
    if (!is_general) continue;
    found.scope = Scope::cluster;
    found.cause = "most pairs got wrong data: the MPI library or its settings";
  }
}

/// So many hosts do not break at once.
void blame_cluster_for_majority(std::vector<Finding>& members) {
  const auto is_host = [](const Finding& member) { return member.peer.empty(); };
  const auto at_fault = std::ranges::count_if(members, [&](const Finding& member) {
    return is_host(member) && member.verdict != HealthVerdict::ok;
  });
  if (at_fault < 3 || 2 * at_fault <= std::ranges::count_if(members, is_host)) return;
  for (Finding& member : members) {
    if (member.verdict == HealthVerdict::ok) continue;
    member.scope = Scope::cluster;
    if (member.verdict == HealthVerdict::slow)
      member.cause = "most hosts are slow: the MPI library, its settings, or other jobs";
  }
}

}  // namespace

void judge_links(const Evidence& evidence, Diagnosis& diagnosis) {
  judge_wrong_links(evidence, diagnosis);
  const Switches switches = find_switches(evidence);
  for (const HostSeries& series : evidence.series) {
    if (series.check != "links" || series.samples.empty()) continue;
    if (series.rule != nullptr) {
      compare_with_limit(evidence, series, diagnosis);
    } else {
      LinkComparison(evidence, series, switches).add_to(diagnosis);
    }
    blame_cluster_for_majority(
        (series.rule != nullptr ? diagnosis.limits : diagnosis.distributions).back().members);
  }
}

}  // namespace nbodymark
