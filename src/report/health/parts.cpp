// Hosts, sockets, NUMA domains, cores and GPUs against their peers.

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/health/launch.hpp"

namespace nbodymark {
namespace {

/// From a figure to a rate, and back.
double flip(const Gauge& gauge, double value) { return gauge.unit == "%" ? 100 - value : value; }

void hold_against_peers(const Launch& launch, const Gauge& gauge, const SubjectTrials& all,
                        std::vector<Finding>& members) {
  std::vector<CopyTrials> copies = all.trials;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    for (double& value : copies[at].rates) value = flip(gauge, value);
    const auto wrong = launch.wrong.find(std::string(gauge.check));
    copies[at].any_wrong = wrong != launch.wrong.end() && wrong->second.contains(all.subjects[at]);
  }
  const auto mark = [&](const SlowCopy& slow, std::string_view cause) {
    Finding& member = members[slow.index];
    member.verdict = HealthVerdict::slow;
    member.value = flip(gauge, slow.rate);
    member.usual = flip(gauge, slow.usual_rate);
    member.cause = cause;
  };
  // Such a job can measure no suspect again, and a trial or two may be chance.
  const bool was_ended = !launch.presence.empty() || !launch.cut_short.empty();
  for (const SlowCopy& slow : find_slow_copies(copies, gauge.least_share)) {
    if (was_ended && copies[slow.index].rates.size() < 3) continue;
    mark(slow, gauge.cause);
    members[slow.index].unconfirmed = !all.was_measured_again(slow.index);
  }
  if (gauge.kind != ResultKind::nbody || !launch.is_soak(all)) return;
  for (const SlowCopy& slow : find_sinking_copies(copies, gauge.least_share)) {
    mark(slow, "the rate sank from the usual one with time: cooling");
    members[slow.index].unconfirmed = false;
  }
}

}  // namespace

void judge_parts(const Launch& launch, const HostSeries& series, Health& health) {
  const SubjectTrials all(series.samples);
  const std::string column(series.gauge != nullptr ? series.gauge->column
                                                   : series.rule->bound.column);
  std::vector<double> medians;
  for (const CopyTrials& own : all.trials) medians.push_back(median(own.rates));
  const double usual = higher_is_better(column) ? usual_rate(medians) : percentile(medians, 50);

  Distribution spread{series.title, column};
  for (std::size_t at = 0; at < medians.size(); ++at) {
    Finding& member = spread.members.emplace_back(launch.finding(series.check, all.subjects[at]));
    member.value = medians[at];
    member.usual = usual;
    if (series.gauge != nullptr) {
      member.figure = series.gauge->figure;
      member.unit = series.gauge->unit;
    } else {
      member.value = all.median_for(series.rule->bound, at);
      apply_limit(*series.rule, !series.rule->bound.holds(*member.value), member);
      member.unconfirmed &= !all.was_measured_again(at);
    }
  }
  if (series.gauge != nullptr && series.gauge->least_share > 0) {
    hold_against_peers(launch, *series.gauge, all, spread.members);
    const auto ahead = std::ranges::count_if(medians, [&](double own) {
      return flip(*series.gauge, own) > 1.25 * flip(*series.gauge, usual);
    });
    if (ahead > 1) {
      health.notes.push_back(fmt::format(
          "In {}, {} of {} are over a quarter ahead of the usual figure: the rest may be slow.",
          series.check, ahead, medians.size()));
    }
    spread.suggested_limit = suggest_limit(series, column, medians, series.gauge->least_share);
  }
  (series.gauge != nullptr ? health.distributions : health.limits).push_back(std::move(spread));
}

void judge_hashes(const Launch& launch, Health& health) {
  std::map<std::pair<std::string, Subject>, std::string> causes;
  for (const auto& [work, hashes] : launch.hashes) {
    // A copy has one vote, however often it ran.
    std::map<std::string, std::set<Subject>> voters;
    for (const Hash& own : hashes) voters[own.hash].insert(own.subject);
    std::size_t most = 0;
    for (const auto& [hash, copies] : voters) most = std::max(most, copies.size());
    const bool is_tied =
        std::ranges::count(voters, most, [](const auto& entry) { return entry.second.size(); }) > 1;
    for (const Hash& own : hashes) {
      if (voters[own.hash].size() < most) {
        causes[{own.check, own.subject}] = "its bits differ from the others': a faulty unit";
      } else if (is_tied) {
        causes.try_emplace({own.check, own.subject},
                           "the bits differ, and no majority tells whose are right");
      }
    }
  }
  for (const auto& [check, subjects] : launch.wrong) {
    for (const Subject& subject : check == "links" ? std::set<Subject>() : subjects) {
      causes[{check, subject}] = check == "memory" ? "wrong data: a faulty memory module"
                                                   : "a wrong result: a faulty unit or memory";
    }
  }
  for (const auto& [whose, cause] : causes) {
    Finding& found = health.findings.emplace_back(launch.finding(whose.first, whose.second));
    found.verdict = HealthVerdict::wrong;
    found.cause = cause;
  }
}

}  // namespace nbodymark
