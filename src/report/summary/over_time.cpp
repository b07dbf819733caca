#include <algorithm>

#include "nbodymark/stats/change_points.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kFewestRuns = 5;

}  // namespace

std::array<Section, 2> over_time(const Cases& cases, std::size_t most_listed) {
  // clang-format off
  CaseTable changes(cases, "changes", "Lasting changes of level from run to run", {
      metric_heading(), {"launch"}, {"time"}, {"before", kMetricUnit}, {"after", kMetricUnit},
      {"factor", kTimes}});
  CaseTable history(cases, "history", "Each run's median, and the level that it belongs to", {
      metric_heading(), {"launch"}, {"time"}, {"value", kMetricUnit}, {"level", kMetricUnit},
      {"relative", kTimes}, {"change", kTimes}}, Showing::on_request);
  // clang-format on
  const std::vector<std::size_t> numbers = cases.results.run_numbers();
  const std::size_t listed_of_each =
      most_listed == 0 ? 0 : std::max(kFewestRuns, most_listed / (cases.all.size() + 1));
  for (const ResultCase& item : cases.all) {
    if (item.count < kFewestRuns || numbers.size() < kFewestRuns) continue;
    std::vector<std::pair<int, double>> runs = item.medians_by_run();
    std::erase_if(runs, [](const auto& run) { return run.second <= 0; });
    if (runs.size() < kFewestRuns) continue;
    std::ranges::sort(runs, {}, [&](const auto& run) { return numbers[run.first]; });
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), &std::pair<int, double>::second);
    std::vector<std::size_t> ends = change_points(values);
    ends.push_back(values.size());

    const std::string& metric = item.column->name;
    Number first_level;
    Number last_level;
    std::size_t at = 0;
    for (const std::size_t end : ends) {
      const double level = median({values.data() + at, values.data() + end});
      first_level = first_level.value_or(level);
      for (Number factor = last_level ? Number(level / *last_level) : Number(); at < end; ++at) {
        const Number number = numbers[runs[at].first];
        const std::string& time = cases.results.runs[runs[at].first].time;
        if (factor) changes.add(item, {}, {metric, number, time, last_level, level, factor});
        if (runs.size() - at <= listed_of_each)
          history.add(item, {},
                      {metric, number, time, values[at], level, values[at] / *first_level, factor});
        factor.reset();
      }
      last_level = level;
    }
  }
  return {changes.finish(), history.finish()};
}

}  // namespace nbodymark
