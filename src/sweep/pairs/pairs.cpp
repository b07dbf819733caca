#include "src/sweep/pairs/pairs.hpp"

#include <algorithm>

#include "src/sweep/pairs/recorder.hpp"
#include "src/sweep/run/rows.hpp"
#include "src/sweep/timing/timer.hpp"

namespace nbodymark {
namespace {

class PairSweep {
 public:
  PairSweep(Session& session, FabricKind& kind, const std::string& transport,
            const std::vector<Series>& plan, std::uint64_t trials)
      : job_(session.job),
        watchdog_(session.watchdog),
        progress_(session.progress),
        kind_(kind),
        trials_(trials),
        ends_(job_) {
    for (const Series& series : plan) {
      for (const Size& size : series.sizes) cases_.push_back({&series, size});
    }
    session.record.planned_rows = trials * cases_.size() * ends_.size() * (ends_.size() - 1) / 2;
    session.open(ResultKind::collective, tournament_rounds(ends_.size()) * trials);
    if (job_.world.is_root()) recorder_.emplace(session, transport, ends_, cases_);
  }

  void run() {
    if (job_.world.is_root() && ends_.rails * ends_.size() < job_.host_names.size())
      print_note(fmt::format("some hosts have only {} rank(s), so all use that many", ends_.rails));
    const int rounds = tournament_rounds(ends_.size());
    for (std::uint64_t trial = 1; trial <= trials_; ++trial) {
      for (int round = 0; round < rounds; ++round) {
        progress_.show(fmt::format("round {} of {}", round + 1, rounds), round % 32 == 31);
        run_round(tournament_round(ends_.size(), round), trial);
        progress_.advance();
      }
    }
    progress_.erase();
    retime_slow_rounds();

    if (recorder_) recorder_->print_matrices();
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
        if (chosen[round] == 'y') run_round(pairs, trials_ + again);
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

    for (std::size_t at = 0; at < cases_.size(); ++at) {
      const RailResult own = measure(two, rail, fabric.get(), cases_[at]);
      const std::vector<RailResult> by_rank = job_.world.all_gather(own);
      for (const EndPair& pair : pairs) {
        if (recorder_) recorder_->add(at, pair, by_rank, trial);
      }
    }
  }

  /// Collective, with the ranks that are in no pair too.
  RailResult measure(const std::optional<Communicator>& two, const std::vector<int>& rail,
                     Fabric* fabric, const PairCase& timed) {
    const std::string activity = describe_call(*timed.series, timed.size);
    std::optional<SeriesTimer> timer;
    double own_seconds = 0;
    if (two) {
      watchdog_.watch(activity, rail);
      own_seconds = timer.emplace(Team{*two, *two}, *fabric, *timed.series, watchdog_)
                        .probe(timed.size, false);
    }
    watchdog_.watch_regrouping("waiting for the other pairs", 0);
    const double longest_seconds = job_.world.max(own_seconds);

    RailResult own;
    if (two && timer) {
      watchdog_.watch(activity, rail);
      const CallResult result = timer->measure();
      own = {result.times,
             result.wrong() ? std::optional(result.wrong_by_rank[two->rank()]) : std::nullopt};
    }
    // One call is a rough guide to many, and a rule of repetitions may spend its whole time.
    watchdog_.watch_regrouping("waiting for the other pairs",
                               4 * (longest_seconds + timed.series->method.repetitions.seconds));
    return own;
  }

  const Job& job_;
  Watchdog& watchdog_;
  Progress& progress_;
  FabricKind& kind_;
  std::uint64_t trials_;
  Endpoints ends_;
  std::vector<PairCase> cases_;
  std::optional<PairRecorder> recorder_;  ///< on the root
};

}  // namespace

void run_pairs(Session& session, FabricKind& kind, const std::string& transport,
               const std::vector<Series>& plan, std::uint64_t trials) {
  PairSweep(session, kind, transport, plan, trials).run();
}

}  // namespace nbodymark
