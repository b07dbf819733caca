#include "src/sweep/pairs/recorder.hpp"

#include <algorithm>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/table/aligned.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {
namespace {

/// Of many ends, only each one's median.
std::string format_matrix(const PairMatrix& matrix, const Endpoints& ends) {
  constexpr int kMostColumns = 12;
  const int columns = ends.size() <= kMostColumns ? ends.size() : 0;
  std::vector<Cells> table{{ends.noun, "median_us"}};
  table[0].insert(table[0].end(), ends.names.begin(), ends.names.begin() + columns);
  for (int a = 0; a < ends.size(); ++a) {
    Cells& row =
        table.emplace_back(Cells{ends.names[a], fmt::format("{:.2f}", matrix.median_us(a))});
    for (int b = 0; b < columns; ++b)
      row.push_back(a == b ? "-" : fmt::format("{:.2f}", matrix.time_us(a, b)));
  }
  return aligned_table(table);
}

std::string format_findings(const std::vector<Finding>& findings, const Results& results,
                            const Endpoints& ends) {
  constexpr std::size_t kMostLines = 16;
  std::string text;
  for (const Finding& found : std::span(findings).first(std::min(findings.size(), kMostLines))) {
    const std::string subject = found.peer.empty()
                                    ? ends.noun + ' ' + found.host
                                    : fmt::format("link between {} and {}", found.host, found.peer);
    if (const auto& slow = found.source) {
      text += fmt::format(
          "Slow {}: {:.2f} us, {:.1f} times the baseline of {:.2f} us, in {} of {} bytes\n",
          subject, slow->value, slow->value / slow->baseline, slow->baseline,
          results["operation"].text(slow->row), results["bytes"].text(slow->row));
    } else if (found.scope == Scope::network_switch) {
      text += fmt::format("Slow beyond {}: {}\n", found.host, found.cause);
    } else {
      text += fmt::format("Faulty {}: {}\n", subject, found.cause);
    }
  }
  if (findings.size() > kMostLines)
    text += fmt::format("and {} more; the heat map shows if they share a switch\n",
                        findings.size() - kMostLines);
  if (!findings.empty()) return text;
  return ends.size() < 3 ? "There is no other pair to compare this one with.\n"
                         : fmt::format("No {} or link stands out.\n", ends.noun);
}

}  // namespace

PairRecorder::PairRecorder(Session& session, std::string transport, const Endpoints& ends,
                           const std::vector<PairCase>& cases)
    : session_(session), transport_(std::move(transport)), ends_(ends), cases_(cases) {
  results_.begin_file("this run", ResultKind::collective);
  for (const PairCase& timed : cases)
    matrices_.emplace_back(ends.size(), timed.series->block_bytes(timed.size));
}

void PairRecorder::add(std::size_t case_number, const std::vector<EndPair>& pairs,
                       const std::vector<RailResult>& by_rank, std::uint64_t trial) {
  const PairCase& timed = cases_.at(case_number);
  const auto typical_us = [](const CallTimes& times) {
    return pair_time_us(times.p50_us, times.mean_us);
  };
  std::vector<CollectiveRow> rows;
  for (const EndPair& pair : pairs) {
    RailResult slowest;
    for (std::size_t local = 0; local < ends_.rails; ++local) {
      const RailResult rail = result_of(session_, timed, rail_of(ends_, pair, local), by_rank);
      if (typical_us(rail.times) >= typical_us(slowest.times)) slowest.times = rail.times;
      if (rail.wrong) slowest.wrong = slowest.wrong.value_or(0) + *rail.wrong;
    }
    matrices_[case_number].add(pair, typical_us(slowest.times));
    rows.push_back(pair_row(transport_, timed, ends_, pair, slowest, trial));
    rows.back().options.set(Option::rails, ends_.rails);
    results_.append(rows.back());
  }
  session_.append(ResultKind::collective, std::move(rows));
}

std::set<EndPair> PairRecorder::slow_pairs() const {
  const auto end_named = [&](const std::string& name) {
    return static_cast<int>(std::ranges::find(ends_.names, name) - ends_.names.begin());
  };
  std::set<EndPair> slow;
  const Diagnosis diagnosis = diagnose(results_).value_or(Diagnosis());
  for (const Finding& found : diagnosis.findings) {
    if (!found.source) continue;
    const int end = end_named(found.host);
    if (!found.peer.empty()) slow.insert(std::minmax({end, end_named(found.peer)}));
    for (int other = 0; found.peer.empty() && other < ends_.size(); ++other)
      slow.insert(std::minmax(end, other));
  }
  return slow;
}

void PairRecorder::conclude() const {
  const std::vector<Finding> findings = diagnose(results_).value_or(Diagnosis()).findings;
  if (!findings.empty()) session_.fail_verdict();
  session_.print(fmt::format("# nbodymark {}: every pair of {} {}s over {}, on {}\n{}",
                             build_info().version, ends_.size(), ends_.noun, transport_,
                             counted(ends_.rails, "rail"),
                             format_findings(findings, results_, ends_)));
  for (std::size_t at = 0; at < cases_.size(); ++at) {
    session_.print(fmt::format("\n# {}: microseconds a call\n{}",
                               describe_call(*cases_[at].series, cases_[at].size),
                               format_matrix(matrices_[at], ends_)));
  }
}

}  // namespace nbodymark
