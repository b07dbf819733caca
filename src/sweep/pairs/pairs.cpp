#include "src/sweep/pairs/pairs.hpp"

#include <algorithm>

#include "src/sweep/pairs/recorder.hpp"

namespace nbodymark {
namespace {

class PairSweep {
 public:
  PairSweep(Session& session, SweepBackendKind& kind, const std::string& transport,
            const std::vector<Series>& plan, std::uint64_t trials)
      : session_(session),
        job_(session.job),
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
      print_note(fmt::format("some hosts have only {}, so every host uses that many",
                             counted(ends_.rails, "rank")));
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

    if (recorder_) recorder_->conclude();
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
    std::vector<Rail> rails;
    for (const EndPair& pair : pairs) {
      for (std::size_t local = 0; local < ends_.rails; ++local)
        rails.push_back(rail_of(ends_, pair, local));
    }
    time_round(session_, kind_, rails, cases_,
               [&](std::size_t at, const std::vector<RailResult>& by_rank) {
                 recorder_.value().add(at, pairs, by_rank, trial);
               });
  }

  Session& session_;
  const Job& job_;
  Progress& progress_;
  SweepBackendKind& kind_;
  std::uint64_t trials_;
  Endpoints ends_;
  std::vector<PairCase> cases_;
  std::optional<PairRecorder> recorder_;  ///< on the root
};

}  // namespace

void run_pairs(Session& session, SweepBackendKind& kind, const std::string& transport,
               const std::vector<Series>& plan, std::uint64_t trials) {
  PairSweep(session, kind, transport, plan, trials).run();
}

}  // namespace nbodymark
