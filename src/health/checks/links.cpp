// Latency and windowed bandwidth between hosts, in rounds of disjoint pairs.

#include "nbodymark/sweep/links.hpp"

#include <numeric>

#include "src/health/link_plan.hpp"

namespace nbodymark {
namespace {

class LinksCheck final : public Check {
 public:
  explicit LinksCheck(const CheckContext& context)
      : session_(context.session),
        ends_(context.ends),
        rails_(rails_to_time(ends_.rails)),
        rounds_(first_rounds(ends_.size())),
        // With few hosts, repeats make up for the partners that they lack.
        repeats_((3 + rounds_.size()) / rounds_.size()) {
    if (!context.options.all_pairs) return;
    rounds_.resize(tournament_rounds(ends_.size()));
    std::iota(rounds_.begin(), rounds_.end(), 0);
  }

  [[nodiscard]] std::string obstacle() const override {
    return ends_.size() < 2 ? "it needs 2 ranks, and this launch has 1" : "";
  }

  [[nodiscard]] RowCounts planned_rows() const override {
    return {{ResultKind::collective,
             repeats_ * rounds_.size() * (ends_.size() / 2) * rails_.size() * kRowsPerLink}};
  }

  void measure(const Suspects& suspects) override {
    if (trial_ > 0) return measure_again(suspects);
    for (trial_ = 1;; ++trial_) {
      for (const int round : rounds_) run(tournament_round(ends_.size(), round));
      if (trial_ == repeats_) return;
    }
  }

  /// The same pairs in turn, so that a rate that sinks shows.
  void soak(double /*trial_seconds*/) override {
    ++trial_;
    run(tournament_round(ends_.size(), rounds_[trial_ % rounds_.size()]));
  }

 private:
  void measure_again(const Suspects& suspects) {
    const Communicator& world = session_.job.world;
    std::vector<Round> rounds = rounds_for(suspects, ends_.size());
    std::size_t count = rounds.size();
    world.broadcast(count);
    rounds.resize(count);
    for (const Round& round : rounds) {
      std::vector<std::array<int, 2>> sent;
      for (const auto& [a, b] : round) sent.push_back({a, b});
      world.broadcast(sent);
      Round received;
      for (const auto& [a, b] : sent) received.emplace_back(a, b);
      ++trial_;
      run(received);
    }
  }

  /// Rails take turns: those that share an adapter would not share it evenly.
  void run(const Round& round) {
    for (const std::size_t rail : rails_)
      session_.append(ResultKind::collective, time_links(session_, ends_, round, rail, trial_));
  }

  Session& session_;
  const Endpoints& ends_;
  std::vector<std::size_t> rails_;
  std::vector<int> rounds_;
  std::uint64_t repeats_;
  std::uint64_t trial_ = 0;
};

}  // namespace

std::unique_ptr<Check> links_check(const CheckContext& context) {
  return std::make_unique<LinksCheck>(context);
}

}  // namespace nbodymark
