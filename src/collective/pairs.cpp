#include "nbodymark/collective/pairs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "nbodymark/collective/pair_matrix.hpp"
#include "nbodymark/collective/rows.hpp"
#include "nbodymark/collective/timer.hpp"
#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/progress.hpp"
#include "nbodymark/schema/result_files.hpp"

namespace nbodymark {
namespace {

/// Hosts or, on one host, ranks. The k-th ranks of two ends form a rail.
struct Ends {
  explicit Ends(const Job& job) {
    const bool one_host = job.hosts_of_first(job.world.size()) == 1;
    noun = one_host ? "rank" : "host";
    std::map<int, std::size_t> end_of_leader;
    for (int rank = 0; rank < job.world.size(); ++rank) {
      const auto [entry, is_new] =
          end_of_leader.try_emplace(one_host ? rank : job.host_leaders[rank], names.size());
      if (is_new) names.push_back(one_host ? job.slot_name(rank) : job.host_names[rank]);
      ranks.resize(names.size());
      ranks[entry->second].push_back(rank);
    }
    rails = std::ranges::min(ranks, {}, &std::vector<int>::size).size();
  }

  [[nodiscard]] int size() const { return static_cast<int>(names.size()); }

  std::string noun;
  std::vector<std::string> names;
  std::vector<std::vector<int>> ranks;
  std::size_t rails;  ///< the same for all pairs, so that they share a card's bandwidth alike
};

/// One line of the plan: a series at one size.
struct Probe {
  const Series* series;
  std::size_t elements;
  std::optional<PairMatrix> matrix;  ///< on the root
};

/// What a rank tells the root of one probe on its rail.
struct RailResult {
  CallTimes times;
  std::optional<std::uint64_t> wrong;  ///< elements that this rank received
};

class PairSweep {
 public:
  PairSweep(const Job& job, const SweepOptions& options, FabricKind& kind,
            const std::vector<Series>& plan)
      : job_(job),
        options_(options),
        kind_(kind),
        ends_(job),
        watchdog_(job, options.timeout_seconds, options.output.value_or("")) {
    RunRecord record = describe_run(job);
    kind.describe(record);
    run_id_ = record.run_id;
    job.world.agree([&] {
      if (job.world.is_root() && options.output)
        csv_ = open_result_files(*options.output, collective_csv_header(), record);
    });
    for (const Series& series : plan) {
      for (const std::size_t elements : series.block_elements) {
        Probe& probe = probes_.emplace_back(Probe{&series, elements});
        if (job.world.is_root()) probe.matrix.emplace(ends_.size(), series.block_bytes(elements));
      }
    }
  }

  ExitCode run() {
    if (job_.world.is_root() && ends_.rails * ends_.size() < job_.host_names.size())
      print_note(fmt::format("some hosts have only {} rank(s), so all use that many", ends_.rails));
    const int rounds = tournament_rounds(ends_.size());
    Progress progress(rounds * options_.trials);
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      for (int round = 0; round < rounds; ++round) {
        if (job_.world.is_root())
          progress.show(fmt::format("round {} of {}", round + 1, rounds), round % 32 == 31);
        run_round(tournament_round(ends_.size(), round), trial);
        progress.advance();
      }
    }
    progress.erase();
    // A passing disturbance is not a fault, so a pair is only slow if it is so three times.
    for (const std::uint64_t again : {1, 2}) retime_slow_pairs(options_.trials + again);

    if (job_.world.is_root()) print_matrices();
    job_.world.broadcast(any_wrong_);
    return any_wrong_ ? ExitCode::wrong : ExitCode::ok;
  }

 private:
  void retime_slow_pairs(std::uint64_t trial) {
    std::set<EndPair> slow;
    for (const Probe& probe : probes_) {
      if (probe.matrix)
        std::ranges::copy(probe.matrix->slow_pairs(), std::inserter(slow, slow.end()));
    }
    for (int round = 0; round < tournament_rounds(ends_.size()); ++round) {
      std::vector<EndPair> pairs;
      const std::vector<EndPair> all = tournament_round(ends_.size(), round);
      std::string chosen;
      for (const EndPair& pair : all) chosen += slow.contains(pair) ? 'y' : 'n';
      job_.world.broadcast(chosen);
      for (std::size_t at = 0; at < all.size(); ++at) {
        if (chosen[at] == 'y') pairs.push_back(all[at]);
      }
      if (!pairs.empty()) run_round(pairs, trial);
    }
  }

  void run_round(const std::vector<EndPair>& pairs, std::uint64_t trial) {
    std::vector<int> rail;
    for (const auto& [a, b] : pairs) {
      for (std::size_t local = 0; local < ends_.rails; ++local) {
        const std::vector both{ends_.ranks[a][local], ends_.ranks[b][local]};
        if (std::ranges::count(both, job_.world.rank()) > 0) rail = both;
      }
    }
    std::ranges::sort(rail);
    watchdog_.watch("setting up pairs", job_.world.size());
    const std::optional<Communicator> two = job_.world.split(rail.empty() ? -1 : rail.front());
    if (two) watchdog_.watch("connecting a pair", rail);
    if (!two) watchdog_.watch_regrouping("waiting for the other pairs", 0);
    const std::unique_ptr<Fabric> fabric = two ? kind_.connect(*two) : nullptr;

    for (Probe& probe : probes_) {
      const RailResult own = two ? measure(*two, rail, *fabric, probe) : RailResult{};
      // IMB's rule spends at most -time on the calls, and about as much on warming up.
      watchdog_.watch_regrouping("waiting for the other pairs", 4 * options_.repetitions.seconds);
      const std::vector<RailResult> by_rank = job_.world.all_gather(own);
      for (const EndPair& pair : pairs) {
        if (job_.world.is_root()) record(pair, by_rank, trial, probe);
      }
    }
  }

  RailResult measure(const Communicator& two, const std::vector<int>& rail, Fabric& fabric,
                     const Probe& probe) {
    watchdog_.watch(describe_call(options_, *probe.series, probe.elements), rail);
    const CallResult result =
        SeriesTimer(two, fabric, kind_.rules(), *probe.series, options_, watchdog_)
            .measure(probe.elements, false);
    return {result.times,
            result.wrong() ? std::optional(result.wrong_by_rank[two.rank()]) : std::nullopt};
  }

  /// A pair is as slow as its slowest rail.
  void record(const EndPair& pair, const std::vector<RailResult>& by_rank, std::uint64_t trial,
              Probe& probe) {
    const auto typical_us = [](const CallTimes& times) {
      return times.p50_us.value_or(times.mean_us);
    };
    CallTimes slowest;
    std::optional<std::uint64_t> wrong;
    for (std::size_t local = 0; local < ends_.rails; ++local) {
      const std::array rail{ends_.ranks[pair.first][local], ends_.ranks[pair.second][local]};
      if (typical_us(by_rank[rail[0]].times) >= typical_us(slowest))
        slowest = by_rank[rail[0]].times;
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
    probe.matrix->add(pair, typical_us(slowest));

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

  void print_matrices() const {
    fmt::print("# nbodymark {}: every pair of {} {}s over {}, on {} rail(s)\n",
               build_info().version, ends_.size(), ends_.noun, transport_name(options_),
               ends_.rails);
    for (const Probe& probe : probes_) {
      fmt::print("\n# {}: microseconds a call\n{}",
                 describe_call(options_, *probe.series, probe.elements),
                 format_pair_matrix(*probe.matrix, ends_.names, ends_.noun));
    }
  }

  const Job& job_;
  const SweepOptions& options_;
  FabricKind& kind_;
  Ends ends_;
  Watchdog watchdog_;
  std::vector<Probe> probes_;
  std::string run_id_;
  std::optional<AppendFile> csv_;  ///< on the root
  bool any_wrong_ = false;
};

}  // namespace

ExitCode run_pairs(const Job& job, const SweepOptions& options, FabricKind& kind,
                   const std::vector<Series>& plan) {
  return PairSweep(job, options, kind, plan).run();
}

}  // namespace nbodymark
