#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "nbodymark/core/text.hpp"
#include "src/report/model/study.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kMostLines = 4;  // of each kind; the CSV has every row's

/// Configurations that one line of the notes is about.
using Places = std::set<Configuration>;

/// Each parameter's value or range among them, less those that tell nothing.
std::string describe_places(const ModelColumns& columns, const GroupModels& group,
                            const Places& places) {
  std::vector<Point> points;
  for (const Configuration& place : places) points.push_back({place});
  const auto [least, most] = bounds_of(points);
  Cells values;
  for (std::size_t at = 0; at < least.size(); ++at) {
    if (least[at] != most[at]) {
      values.push_back(fmt::format("{} to {}", least[at], most[at]));
    } else {
      values.push_back(group.measured[at] == std::vector{least[at]} ? "" : number_cell(least[at]));
    }
  }
  return describe(columns.parameters, values);
}

std::string lines_about(const ModelColumns& columns, const GroupModels& group,
                        const std::map<std::string, Places>& by_text) {
  std::vector<std::pair<Places, std::string>> lines;
  for (const auto& [text, places] : by_text) lines.emplace_back(places, text);
  std::ranges::sort(lines);
  std::string text;
  for (const auto& [places, line] : std::span(lines).first(std::min(lines.size(), kMostLines)))
    text += fmt::format("  at {}: {}\n", describe_places(columns, group, places), line);
  if (lines.size() > kMostLines)
    text += fmt::format("  and {} more like these\n", lines.size() - kMostLines);
  return text;
}

std::string metric_notes(const ModelColumns& columns, const GroupModels& group,
                         std::size_t metric) {
  std::map<std::string, Places> forms;
  std::map<std::string, Places> caveats;
  Places moved;
  const GroupModels::Row* furthest = nullptr;
  double furthest_gap = 0;
  for (const GroupModels::Row& row : group.rows) {
    const auto& predicted = row.predicted[metric];
    if (!predicted) continue;
    if (!predicted->caveat.empty())
      caveats["caution, " + predicted->caveat].insert(row.configuration);
    if (predicted->basis == kByKnownForm)
      forms["seconds = " + predicted->known_form].insert(row.configuration);
    if (predicted->basis != kByTrend) continue;
    moved.insert(row.configuration);
    const double gap = std::abs(std::log(predicted->value / predicted->formula_value));
    if (gap < furthest_gap) continue;
    furthest = &row;
    furthest_gap = gap;
  }
  std::string text;
  if (furthest != nullptr) {
    const Prediction& predicted = furthest->predicted[metric].value();
    text += fmt::format(
        "{}: {} the trend of the last measurements, and not the formula's "
        "value\n  furthest at {}: {}, where the formula gives {}\n",
        columns.metrics[metric], counted(moved.size(), "forecast follows", "forecasts follow"),
        describe_places(columns, group, {furthest->configuration}), rounded(predicted.value),
        rounded(predicted.formula_value));
  }
  if (!forms.empty()) {
    text += fmt::format(
        "{}: forecasts follow a step's known form, with P = ranks * threads, and are not the "
        "formula's value\n",
        columns.metrics[metric]);
  }
  return text + lines_about(columns, group, forms) + lines_about(columns, group, caveats);
}

}  // namespace

std::string rounded(double value) {
  return fmt::format(fmt::runtime(value >= 10 && value < 1e9 ? "{:.2f}" : "{:.4g}"), value);
}

Cells cells_of(const Configuration& configuration) {
  Cells cells;
  for (const double value : configuration) cells.push_back(number_cell(value));
  return cells;
}

std::string describe(const Cells& names, const Cells& values) {
  Cells parts;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (!values[at].empty()) parts.push_back(names[at] + '=' + values[at]);
  }
  return join(parts, ", ");
}

std::string forecast_notes(const ModelColumns& columns, const GroupModels& group) {
  std::string text;
  for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric)
    text += metric_notes(columns, group, metric);
  return text;
}

}  // namespace nbodymark
