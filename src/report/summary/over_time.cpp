#include <algorithm>

#include "nbodymark/stats/level_changes.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kFewestLaunches = 5;

/// Each launch's place in time, from 0. If some launch has no time, the order met stands.
std::vector<std::size_t> places_in_time(const std::vector<LaunchFacts>& launches) {
  const bool all_have_times = std::ranges::count(launches, "", &LaunchFacts::time) == 0;
  std::vector<std::pair<std::string, std::size_t>> order;
  order.reserve(launches.size());
  for (const LaunchFacts& launch : launches)
    order.emplace_back(all_have_times ? launch.time : "", order.size());
  std::ranges::sort(order);
  std::vector<std::size_t> places(launches.size());
  for (std::size_t at = 0; at < order.size(); ++at) places[order[at].second] = at;
  return places;
}

}  // namespace

std::array<ReportTable, 2> over_time(const Dataset& dataset) {
  ReportTable changes{"changes",
                      "Lasting changes of level from launch to launch",
                      {"metric", "launch", "time", "before", "after", "factor"}};
  ReportTable history{
      .name = "history",
      .title = "Each launch's median, and the level that it belongs to",
      .columns = {"metric", "launch", "time", "value", "level", "relative", "change"},
      .showing = Showing::on_request};
  const std::vector<std::size_t> places = places_in_time(dataset.launches);
  for (const ResultCase& item : dataset.cases) {
    std::vector<std::pair<int, double>> launches;
    std::ranges::copy_if(item.medians_by_launch(), std::back_inserter(launches),
                         [](const auto& launch) { return launch.second > 0; });
    if (launches.size() < kFewestLaunches) continue;
    std::ranges::sort(launches, {}, [&](const auto& launch) { return places[launch.first]; });
    std::vector<double> values(launches.size());
    std::ranges::transform(launches, values.begin(), &std::pair<int, double>::second);
    std::vector<std::size_t> ends = level_changes(values);
    ends.push_back(values.size());

    const std::string metric = dataset.metric(item);
    Figure first_level;
    Figure last_level;
    std::size_t at = 0;
    for (const std::size_t end : ends) {
      const double level = median({values.data() + at, values.data() + end});
      first_level = first_level.value_or(level);
      for (Figure factor = last_level ? Figure(level / *last_level) : Figure(); at < end; ++at) {
        const Figure number = places[launches[at].first] + 1;
        const std::string& time = dataset.launches[launches[at].first].time;
        if (factor)
          changes.add(dataset, item, {}, {metric, number, time, last_level, level, factor});
        history.add(dataset, item, {},
                    {metric, number, time, values[at], level, values[at] / *first_level, factor});
        factor.reset();
      }
      last_level = level;
    }
  }
  return {std::move(changes), std::move(history)};
}

}  // namespace nbodymark
