// Hosts, sockets, NUMA domains, cores and GPUs against their peers.

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/majority_vote.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/diagnose/evidence.hpp"

namespace nbodymark {
namespace {

/// From a value to a rate, and back.
double flip(const HealthMetric& metric, double value) {
  if (metric.scale == Scale::time) return 1 / std::max(value, 1e-300);
  return metric.scale == Scale::percent_lost ? 100 - value : value;
}

void compare_with_peers(const Evidence& evidence, const HealthMetric& metric,
                        const SubjectTrials& all, std::vector<Finding>& members) {
  std::vector<CopyTrials> copies = all.trials;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    for (double& value : copies[at].rates) value = flip(metric, value);
    const auto wrong = evidence.wrong.find(std::string(metric.check));
    copies[at].any_wrong =
        wrong != evidence.wrong.end() && wrong->second.contains(all.subjects[at]);
  }
  const auto mark = [&](const SlowCopy& slow, std::string_view cause) {
    Finding& member = members[slow.index];
    member.verdict = HealthVerdict::slow;
    member.value = flip(metric, slow.rate);
    member.baseline = flip(metric, slow.baseline_rate);
    member.source = {metric.column, *member.value, *member.baseline, all.first_rows[slow.index]};
    member.cause = cause;
  };
  // Such a job can measure no suspect again, and a trial or two may be noise.
  const bool was_ended = !evidence.presence.empty() || !evidence.incompleteness.empty();
  for (const SlowCopy& slow : find_slow_copies(copies, metric.least_share)) {
    if (was_ended && copies[slow.index].rates.size() < 3) continue;
    mark(slow, metric.cause);
    members[slow.index].unconfirmed = !all.was_measured_again(slow.index);
  }
  const auto mark_more = [&](const SlowCopy& slow, std::string_view cause, Scope scope) {
    if (members[slow.index].verdict != HealthVerdict::ok) return;
    mark(slow, cause);
    members[slow.index].scope = scope;
    members[slow.index].unconfirmed = !all.was_measured_again(slow.index);
  };
  for (const SlowCopy& slow : find_slow_majority(copies))
    mark_more(
        slow,
        "most are far slower than the fastest with the same hardware: a setting, or other jobs",
        Scope::cluster);
  // An idle compute node loses a few percent at most, so this needs no peer.
  constexpr double kMostLostPercent = 20;
  for (std::size_t at = 0; metric.scale == Scale::percent_lost && at < copies.size(); ++at) {
    if (!(members[at].value > kMostLostPercent)) continue;
    const bool is_general = members[at].baseline > kMostLostPercent && !evidence.ranks_stand_in;
    mark_more({at, median(copies[at].rates), flip(metric, members[at].baseline.value_or(0))},
              "other work takes over 20% of the cores' time",
              is_general ? Scope::cluster : Scope::host);
  }
  if (metric.kind != ResultKind::nbody || !evidence.is_soak(all)) return;
  for (const SlowCopy& slow : find_sinking_copies(copies, metric.least_share)) {
    mark(slow, "the rate fell during the soak, which suggests thermal throttling");
    members[slow.index].unconfirmed = false;
  }
}

}  // namespace

void judge_parts(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis) {
  const SubjectTrials all(series.samples);
  const std::string column(series.metric != nullptr ? series.metric->column
                                                    : series.rule->bound.column);
  std::vector<double> medians;
  for (const CopyTrials& own : all.trials) medians.push_back(median(own.rates));
  const double baseline =
      higher_is_better(column) ? baseline_rate(medians) : percentile(medians, 50);

  Distribution spread{.title = series.title, .column = column, .rule = series.rule};
  for (std::size_t at = 0; at < medians.size(); ++at) {
    Finding& member = spread.members.emplace_back(evidence.finding(series.check, all.subjects[at]));
    member.value = medians[at];
    member.baseline = baseline;
    if (series.metric != nullptr) {
      member.metric = series.metric->name;
      member.unit = series.metric->unit;
      member.scale = series.metric->scale;
    } else {
      member.value = all.median_for(series.rule->bound, at);
      apply_limit(*series.rule, !series.rule->bound.holds(*member.value), member);
      member.unconfirmed &= !all.was_measured_again(at);
    }
  }
  if (series.metric != nullptr && series.metric->least_share > 0) {
    compare_with_peers(evidence, *series.metric, all, spread.members);
    spread.suggested_limit = suggest_limit(series, column, medians, series.metric->least_share);
  }
  (series.metric != nullptr ? diagnosis.distributions : diagnosis.limits)
      .push_back(std::move(spread));
}

void judge_hashes(const Evidence& evidence, Diagnosis& diagnosis) {
  std::map<std::pair<std::string, Subject>, std::string> causes;
  for (const auto& [work, hashes] : evidence.hashes) {
    // A copy has one vote, however often it ran.
    MajorityVote vote;
    std::map<std::pair<std::string, Subject>, std::size_t> sides;
    for (const Hash& own : hashes) {
      if (!sides.contains({own.hash, own.subject}))
        sides[{own.hash, own.subject}] = vote.vote({own.hash});
    }
    for (const Hash& own : hashes) {
      const std::size_t side = sides.at({own.hash, own.subject});
      const MajorityVote::Side* winner = vote.beaten_by(side);
      if (winner == nullptr) continue;
      if (winner->votes > vote.sides()[side].votes) {
        causes[{own.check, own.subject}] = "its bits differ from the others': a faulty unit";
      } else {
        causes.try_emplace({own.check, own.subject},
                           "the bits differ, and there is no majority to show which are right");
      }
    }
  }
  for (const auto& [check, subjects] : evidence.wrong) {
    for (const Subject& subject : check == "links" ? std::set<Subject>() : subjects) {
      causes[{check, subject}] = check == "memory" ? "wrong data: a faulty memory module"
                                                   : "a wrong result: a faulty unit or memory";
      if (evidence.errors.contains({check, subject}))
        causes[{check, subject}] = evidence.errors.at({check, subject});
    }
  }
  for (const auto& [whose, cause] : causes) {
    Finding& found = diagnosis.findings.emplace_back(evidence.finding(whose.first, whose.second));
    found.verdict = HealthVerdict::wrong;
    found.cause = cause;
    if (found.part == kClusterPart) {
      found.scope = Scope::cluster;
      found.host = found.part = "";
    }
  }
}

}  // namespace nbodymark
