#include "src/collective/pair_recorder.hpp"

#include <algorithm>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/result_files.hpp"
#include "src/collective/rows.hpp"

namespace nbodymark {

PairRecorder::PairRecorder(const Job& job, const SweepOptions& options, const RunRecord& record,
                           const Ends& ends, const std::vector<Probe>& probes)
    : job_(job), options_(options), ends_(ends), probes_(probes), run_id_(record.run_id) {
  if (options.output) csv_ = open_result_files(*options.output, collective_csv_header(), record);
  for (const Probe& probe : probes)
    matrices_.emplace_back(ends.size(), probe.series->block_bytes(probe.elements));
}

void PairRecorder::add(std::size_t probe_number, const EndPair& pair,
                       const std::vector<RailResult>& by_rank, std::uint64_t trial) {
  const Probe& probe = probes_.at(probe_number);
  const auto typical_us = [](const CallTimes& times) {
    return times.p50_us.value_or(times.mean_us);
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
      any_wrong_ = true;
      print_error(fmt::format("wrong data from {} with {}: {} element(s) at {}",
                              describe_call(options_, *probe.series, probe.elements),
                              job_.describe(rail[1 - side]), *own, job_.describe(rail[side])));
    }
  }
  matrices_[probe_number].add(pair, typical_us(slowest));

  CollectiveRow row = blank_row(options_, *probe.series, probe.elements);
  add_results(*probe.series, slowest, wrong, row);
  row.options = trim(fmt::format("rails={} {}", ends_.rails, row.options));
  row.hosts = ends_.noun == "host" ? 2 : 1;
  row.host_a = ends_.names[pair.first];
  row.host_b = ends_.names[pair.second];
  row.trial = trial;
  row.run_id = run_id_;
  if (csv_) csv_->append(csv_line(row));
}

std::set<EndPair> PairRecorder::slow_pairs() const {
  std::set<EndPair> slow;
  for (const PairMatrix& matrix : matrices_)
    std::ranges::copy(matrix.slow_pairs(), std::inserter(slow, slow.end()));
  return slow;
}

void PairRecorder::print_matrices() const {
  print_now(fmt::format("# nbodymark {}: every pair of {} {}s over {}, on {} rail(s)\n",
                        build_info().version, ends_.size(), ends_.noun, transport_name(options_),
                        ends_.rails));
  for (std::size_t at = 0; at < probes_.size(); ++at) {
    print_now(fmt::format("\n# {}: microseconds a call\n{}",
                          describe_call(options_, *probes_[at].series, probes_[at].elements),
                          format_pair_matrix(matrices_[at], ends_.names, ends_.noun)));
  }
}

}  // namespace nbodymark
