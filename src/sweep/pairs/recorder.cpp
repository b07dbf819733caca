#include "src/sweep/pairs/recorder.hpp"

#include <algorithm>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/text.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {

PairRecorder::PairRecorder(Session& session, std::string transport, const Endpoints& ends,
                           const std::vector<PairCase>& cases)
    : session_(session), transport_(std::move(transport)), ends_(ends), cases_(cases) {
  for (const PairCase& timed : cases)
    matrices_.emplace_back(ends.size(), timed.series->block_bytes(timed.size));
}

void PairRecorder::add(std::size_t case_number, const EndPair& pair,
                       const std::vector<RailResult>& by_rank, std::uint64_t trial) {
  const PairCase& timed = cases_.at(case_number);
  const auto typical_us = [](const CallTimes& times) {
    return pair_time_us(times.p50_us, times.mean_us);
  };
  CallTimes slowest;
  std::optional<std::uint64_t> wrong;
  for (std::size_t local = 0; local < ends_.rails; ++local) {
    const std::array rail{ends_.ranks[pair.first][local], ends_.ranks[pair.second][local]};
    if (typical_us(by_rank[rail[0]].times) >= typical_us(slowest)) slowest = by_rank[rail[0]].times;
    for (const int side : {0, 1}) {
      const std::optional<std::uint64_t> own = by_rank[rail[side]].wrong;
      if (own) wrong = wrong.value_or(0) + *own;
      if (!(own > 0U)) continue;
      session_.report_wrong(fmt::format("wrong data from {} with {}: {} element(s) at {}",
                                        describe_call(*timed.series, timed.size),
                                        session_.job.describe(rail[1 - side]), *own,
                                        session_.job.describe(rail[side])));
    }
  }
  matrices_[case_number].add(pair, typical_us(slowest));

  CollectiveRow row = blank_row(transport_, *timed.series, timed.size);
  add_results(*timed.series, slowest, wrong, row);
  row.options = trim(fmt::format("rails={} {}", ends_.rails, row.options));
  row.hosts = ends_.noun == "host" ? 2 : 1;
  row.host_a = ends_.names[pair.first];
  row.host_b = ends_.names[pair.second];
  row.trial = trial;
  session_.append(row);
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
