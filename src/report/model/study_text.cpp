#include <algorithm>
#include <array>
#include <cmath>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/table/aligned.hpp"
#include "src/report/model/study.hpp"

namespace nbodymark {
namespace {

using Row = GroupModels::Row;

std::string format_formulas(const ModelColumns& columns, const GroupModels& group) {
  std::string text = columns.groups.empty() ? "" : describe(columns.groups, group.group) + '\n';
  for (std::size_t at = 0; at < columns.parameters.size(); ++at) {
    if (group.measured[at].size() == 1)
      text += fmt::format("{} is always {}, so the model leaves it out\n", columns.parameters[at],
                          group.measured[at].front());
  }
  for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
    if (!group.models[metric]) continue;
    const MetricModel& model = *group.models[metric];
    text += fmt::format(
        "{} = {}\n  error on unseen points {:.2f}% ({} points, {}); a constant model's error is "
        "{:.2f}%{}\n",
        columns.metrics[metric], model.formula.text(columns.parameters), model.error_percent,
        model.points.size(),
        model.folds == model.points.size() ? "leave-one-out" : fmt::format("{} folds", model.folds),
        model.constant_error_percent,
        model.beats_a_constant() ? "" : ", so this is no better than a constant");
    const auto name = [&](std::string_view what, const Point& point) {
      text +=
          fmt::format("  {}: {} at {}, where the formula gives {}\n", what, rounded(point.value),
                      describe(columns.parameters, cells_of(point.configuration)),
                      rounded(model.formula.at(point.configuration)));
    };
    for (const std::size_t outlier : model.outliers)
      name("outlier, left out of the fit", model.points[outlier]);
    const std::size_t named = std::min<std::size_t>(model.stray_repeats.size(), 5);
    for (const Point& stray : std::span(model.stray_repeats).first(named))
      name("outlier among repeats", stray);
    if (named < model.stray_repeats.size())
      text += fmt::format("  and {} more among repeats\n", model.stray_repeats.size() - named);
  }
  return text;
}

/// Actual, Predict and Error of one repeat, or of the median of all; or else Predict and its
/// interval.
Cells metric_cells(const Row& row, std::size_t metric, std::size_t repeat, bool is_pooled) {
  const auto& predicted = row.predicted[metric];
  if (predicted && row.repeats() == 0)
    return {rounded(predicted->value), rounded(predicted->low), rounded(predicted->high)};
  Number actual = row.actual_value(metric, repeat);
  if (predicted && is_pooled) {
    std::vector<double> values = row.actual[metric];
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (!values.empty()) actual = median(values);
  }
  const Number error = row.error_percent(metric, actual);
  if (!predicted || !actual || !error) return {"-", "-", "-"};
  return {rounded(*actual), rounded(predicted->value), fmt::format("{:.2f}%", *error)};
}

/// MuMMI's prediction and its error.
Cells mummi_cells(const Row& row, std::size_t metric, std::size_t repeat) {
  const Number theirs = row.mummi_value(metric, repeat);
  const Number error = row.mummi_error_percent(metric, repeat);
  return theirs && error ? Cells{rounded(*theirs), fmt::format("{:.2f}%", *error)} : Cells(2, "-");
}

/// "; MuMMI's is 23.35%", or nothing.
std::string mummi_mean_error(const GroupModels& group, std::size_t metric) {
  double sum = 0;
  double count = 0;
  for (const Row& row : group.rows) {
    for (std::size_t repeat = 0; repeat < row.repeats(); ++repeat) {
      if (const Number error = row.mummi_error_percent(metric, repeat))
        sum += std::abs(*error), ++count;
    }
  }
  return count > 0 ? fmt::format("; MuMMI's is {:.2f}%", sum / count) : "";
}

std::string format_table(const ModelColumns& columns, const GroupModels& group, bool measured) {
  constexpr std::size_t kMostRepeatsListed = 20;
  std::vector<Cells> table{Cells(columns.parameters.size()), columns.parameters};
  table[0][0] = "Properties";
  std::vector<bool> has_mummi;
  for (const std::string& metric : columns.metrics) {
    table[0].push_back(metric);
    table[1].insert(table[1].end(), {measured ? "Actual" : "Predict", measured ? "Predict" : "Low",
                                     measured ? "Error" : "High"});
    has_mummi.push_back(measured && group.has_mummi_values(has_mummi.size()));
    if (has_mummi.back()) table[1].insert(table[1].end(), {"MuMMI", "Error"});
    table[0].resize(table[1].size());
  }
  const bool has_costs = !measured && group.has_costs();
  if (has_costs) table[1].insert(table[1].end(), {"Node-hours", "Efficiency"});
  table[0].resize(table[1].size() + 1);
  table[1].emplace_back(measured ? "" : "Best for");
  std::vector<std::array<double, 3>> totals(columns.metrics.size());  // rows, |error|, rows inside
  for (const Row& row : group.rows) {
    if (measured != (row.repeats() > 0)) continue;
    const bool is_pooled = row.repeats() > kMostRepeatsListed;
    for (std::size_t repeat = 0; repeat < (is_pooled || !measured ? 1 : row.repeats()); ++repeat) {
      Cells& cells = table.emplace_back(cells_of(row.configuration));
      for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
        std::ranges::move(metric_cells(row, metric, repeat, is_pooled), std::back_inserter(cells));
        if (!has_mummi[metric]) continue;
        std::ranges::move(is_pooled ? Cells(2, "-") : mummi_cells(row, metric, repeat),
                          std::back_inserter(cells));
      }
      for (const Number& cost : {row.node_hours, row.efficiency}) {
        if (has_costs) cells.push_back(cost ? fmt::format("{:.3g}", *cost) : "-");
      }
      cells.push_back(is_pooled ? fmt::format("median of {} rows", row.repeats()) : row.best);
    }
    for (std::size_t metric = 0; metric < row.actual.size(); ++metric) {
      const auto& predicted = row.predicted[metric];
      for (const double actual : row.actual[metric]) {
        if (!predicted || !(actual > 0)) continue;
        auto& [rows, errors, inside] = totals[metric];
        ++rows;
        errors += std::abs(row.error_percent(metric, actual).value_or(0));
        inside += predicted->low <= actual && actual <= predicted->high ? 1 : 0;
      }
    }
  }
  if (table.size() == 2) return "";
  std::string text = '\n' + aligned_table(table);
  for (std::size_t metric = 0; metric < columns.metrics.size(); ++metric) {
    const auto [rows, errors, inside] = totals[metric];
    if (rows == 0) continue;
    text += fmt::format(
        "{}: mean absolute error {:.2f}%, with {:.0f}% of rows inside their 90% intervals{}\n",
        columns.metrics[metric], errors / rows, 100 * inside / rows,
        mummi_mean_error(group, metric));
  }
  return text;
}

}  // namespace

std::string format_study(const ModelStudy& study) {
  std::string text;
  for (const GroupModels& group : study.groups) {
    text += format_formulas(study.columns, group) + format_table(study.columns, group, true) +
            format_table(study.columns, group, false) + forecast_notes(study.columns, group) + '\n';
  }
  return study.energy_rule.empty() ? text
                                   : text + "Energy is taken as " + study.energy_rule + ".\n";
}

}  // namespace nbodymark
