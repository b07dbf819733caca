#include "src/tune/schedule.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

std::size_t count_cases(const std::vector<Series>& plan) {
  std::size_t cases = 0;
  for (const Series& series : plan) cases += series.sizes.size();
  return cases;
}

}  // namespace

std::vector<Series> tunable_series(std::vector<Series> plan) {
  for (Series& series : plan) {
    std::vector<Size>& sizes = series.sizes;
    if (!series.operation->moves_data()) continue;
    std::erase_if(sizes, [](const Size& size) { return size.block_elements == 0; });
    std::ranges::sort(sizes, {}, &Size::block_elements);
    sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  }
  std::erase_if(plan,
                [](const Series& series) { return series.ranks < 2 || series.sizes.empty(); });
  if (plan.empty())
    throw usage_error("--guidelines and --tune need 2 ranks or more, and a size above 0");
  return plan;
}

double alpha_per_size(const std::vector<Series>& plan) {
  return kFamilyAlpha / static_cast<double>(count_cases(plan));
}

void for_each_series(Session& session, const std::vector<Series>& plan,
                     const std::function<void(const Series&, const Communicator&)>& work) {
  const Communicator& world = session.job.world;
  keep_freed_pages();
  session.open(ResultKind::collective, count_cases(plan));
  for (const Series& series : plan) {
    const std::string what =
        fmt::format("{} on {} ranks", series.operation->imb_name, series.ranks);
    session.progress.show(what, true);
    session.watchdog.watch("setting up " + what, world.size());
    const std::optional<Communicator> team = world.first_ranks(series.processes);
    session.watchdog.watch("setting up " + what, series.processes);
    session.watchdog.run_on_first(world, series.processes, [&] { work(series, team.value()); });
  }
  session.progress.erase();
}

void ControlRecord::add(const Series& series, const CandidateComparison& comparison,
                        const std::vector<std::size_t>& won_sizes) {
  cases_ += series.sizes.size();
  for (const std::size_t size : won_sizes) wins_.push_back(describe_case(series, size));
  std::ranges::copy(comparison.control_gaps(), std::back_inserter(gaps_));
}

std::string ControlRecord::text() const {
  std::string text = fmt::format(
      "Noise check: {} in {}{}{}.\n",
      wins_.empty() ? "no false wins" : counted(wins_.size(), "false win"), counted(cases_, "test"),
      wins_.empty() ? "" : ", so small gains may be false: ", join(wins_, "; "));
  // To be confirmed, an alternative must win most rounds.
  if (const double gap = gaps_.empty() ? 1 : percentile(gaps_, 75); gap > 1.25) {
    text += fmt::format(
        "The hosts are noisy: in a quarter of the rounds, the default and the control differed by "
        "{:.1f}x or more. "
        "Smaller gains may be missed.\n",
        gap);
  }
  return text;
}

}  // namespace nbodymark
