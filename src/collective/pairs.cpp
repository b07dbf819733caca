#include "src/collective/pairs.hpp"

#include <algorithm>

#include "nbodymark/core/progress.hpp"
#include "src/collective/pair_recorder.hpp"
#include "src/collective/rows.hpp"
#include "src/collective/timer.hpp"

namespace nbodymark {
namespace {

class PairSweep {
 public:
  PairSweep(const Job& job, const SweepOptions& options, FabricKind& kind,
            const std::vector<Series>& plan)
      : job_(job),
        options_(options),
        kind_(kind),
        ends_(job),
        watchdog_(job, options.timeout_seconds, options.output.value_or("")) {
    for (const Series& series : plan) {
      for (const std::size_t elements : series.block_elements)
        probes_.push_back({&series, elements});
    }
    RunRecord record = describe_run(job);
    kind.describe(record);
    job.world.agree([&] {
      if (job.world.is_root()) recorder_.emplace(job, options, record, ends_, probes_);
    });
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
    retime_slow_rounds();

    if (recorder_) recorder_->print_matrices();
    bool any_wrong = recorder_ && recorder_->any_wrong();
    job_.world.broadcast(any_wrong);
    return any_wrong ? ExitCode::wrong : ExitCode::ok;
  }

 private:
  /// A passing disturbance is not a fault, so a pair is only slow if it is so three times. Its
  /// whole round runs again, since the other pairs' traffic may be the cause, and twice, so that a
  /// median of the rows drops a lone spike too.
  void retime_slow_rounds() {
    std::string chosen(tournament_rounds(ends_.size()), 'n');
    for (const std::uint64_t again : {1, 2}) {
      const std::set<EndPair> slow = recorder_ ? recorder_->slow_pairs() : std::set<EndPair>();
      for (int round = 0; round < std::ssize(chosen); ++round) {
        const std::vector<EndPair> pairs = tournament_round(ends_.size(), round);
        if (std::ranges::any_of(pairs, [&](const EndPair& pair) { return slow.contains(pair); }))
          chosen[round] = 'y';
        job_.world.broadcast(chosen[round]);
        if (chosen[round] == 'y') run_round(pairs, options_.trials + again);
      }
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

    for (std::size_t at = 0; at < probes_.size(); ++at) {
      const RailResult own = two ? measure(*two, rail, *fabric, probes_[at]) : RailResult{};
      // IMB's rule spends at most -time on the calls, and about as much on warming up.
      watchdog_.watch_regrouping("waiting for the other pairs", 4 * options_.repetitions.seconds);
      const std::vector<RailResult> by_rank = job_.world.all_gather(own);
      for (const EndPair& pair : pairs) {
        if (recorder_) recorder_->add(at, pair, by_rank, trial);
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

  const Job& job_;
  const SweepOptions& options_;
  FabricKind& kind_;
  Ends ends_;
  Watchdog watchdog_;
  std::vector<Probe> probes_;
  std::optional<PairRecorder> recorder_;  ///< on the root
};

}  // namespace

ExitCode run_pairs(const Job& job, const SweepOptions& options, FabricKind& kind,
                   const std::vector<Series>& plan) {
  return PairSweep(job, options, kind, plan).run();
}

}  // namespace nbodymark
