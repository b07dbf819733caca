// Latency and windowed bandwidth between hosts, in rounds of disjoint pairs.

#include "nbodymark/sweep/links.hpp"

#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/diagnose/topology.hpp"
#include "src/health/link_plan.hpp"

namespace nbodymark {
namespace {

/// Collective, since only the root's record has the switches.
std::vector<int> order_of(const CheckContext& context) {
  Cells switches;
  for (const HostRecord& host : context.session.record.hosts) switches.push_back(host.switch_name);
  std::vector<int> order =
      network_order(context.ends.names, context.ends.are_ranks() ? Cells() : switches);
  context.session.job.world.broadcast(order);
  return order;
}

class LinksCheck final : public Check {
 public:
  explicit LinksCheck(const CheckContext& context)
      : session_(context.session),
        ends_(context.ends),
        rails_(rails_to_time(ends_.rails)),
        order_(order_of(context)),
        rounds_(first_rounds(order_, context.options.all_pairs)),
        // With few hosts, repeats make up for the partners that they lack.
        repeats_((3 + rounds_.size()) / rounds_.size()) {}

  [[nodiscard]] std::string skip_reason() const override {
    return ends_.size() < 2 ? "it needs 2 ranks, and this run has 1" : "";
  }

  [[nodiscard]] RowCounts planned_rows() const override {
    std::uint64_t links = 0;
    for (const Round& round : rounds_) links += round.size();
    return {{ResultKind::collective, repeats_ * links * rails_.size() * kRowsPerLink}};
  }

  void measure(const Suspects& suspects) override {
    if (trial_ > 0) return measure_again(suspects);
    for (trial_ = 1;; ++trial_) {
      for (const Round& round : rounds_) run(round);
      if (trial_ == repeats_) return;
    }
  }

  /// The same pairs in turn, so that a rate that sinks shows. Hours of rounds would leave millions
  /// of rows, so of a round's repeats only the wrong ones are kept.
  void soak(double trial_seconds) override {
    const Round& round = rounds_[soaks_++ % rounds_.size()];
    const Stopwatch elapsed;
    for (bool is_repeat = false, goes_on = true; goes_on; is_repeat = true) {
      ++trial_;
      run(round, is_repeat);
      goes_on = elapsed.seconds() < trial_seconds;
      session_.job.world.broadcast(goes_on);
    }
  }

 private:
  void measure_again(const Suspects& suspects) {
    const Communicator& world = session_.job.world;
    std::vector<Round> rounds = rounds_for(suspects, order_);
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
  void run(const Round& round, bool keeps_only_wrong = false) {
    for (const std::size_t rail : rails_) {
      std::vector<CollectiveRow> rows = time_links(session_, ends_, round, rail, trial_);
      std::erase_if(
          rows, [&](const auto& row) { return keeps_only_wrong && row.status != Status::wrong; });
      session_.append(ResultKind::collective, std::move(rows));
    }
  }

  Session& session_;
  const Endpoints& ends_;
  std::vector<std::size_t> rails_;
  std::vector<int> order_;
  std::vector<Round> rounds_;
  std::uint64_t repeats_;
  std::uint64_t trial_ = 0;
  std::uint64_t soaks_ = 0;
};

}  // namespace

std::unique_ptr<Check> links_check(const CheckContext& context) {
  return std::make_unique<LinksCheck>(context);
}

}  // namespace nbodymark
