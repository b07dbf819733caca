#include "src/sweep/pairs/recorder.hpp"

#include <algorithm>

#include "nbodymark/core/build_info.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {

PairRecorder::PairRecorder(Session& session, std::string transport, const Endpoints& ends,
                           const std::vector<PairCase>& cases)
    : session_(session), transport_(std::move(transport)), ends_(ends), cases_(cases) {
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
    rows.push_back(pair_row(transport_, timed, ends_, pair, fmt::format("rails={}", ends_.rails),
                            slowest, trial));
  }
  session_.append(ResultKind::collective, std::move(rows));
}

std::set<EndPair> PairRecorder::slow_pairs() const {
  std::set<EndPair> slow;
  for (const PairMatrix& matrix : matrices_)
    std::ranges::copy(matrix.slow_pairs(), std::inserter(slow, slow.end()));
  return slow;
}

void PairRecorder::print_matrices() const {
  session_.print(fmt::format("# nbodymark {}: every pair of {} {}s over {}, on {} rail(s)\n",
                             build_info().version, ends_.size(), ends_.noun, transport_,
                             ends_.rails));
  for (std::size_t at = 0; at < cases_.size(); ++at) {
    session_.print(fmt::format("\n# {}: microseconds a call\n{}",
                               describe_call(*cases_[at].series, cases_[at].size),
                               format_pair_matrix(matrices_[at], ends_.names, ends_.noun)));
  }
}

}  // namespace nbodymark
