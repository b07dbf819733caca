#include <algorithm>
#include <cmath>
#include <functional>

#include "src/report/model/study.hpp"

namespace nbodymark {
namespace {

bool departs_from_only_value(const std::vector<double>& measured, double value) {
  return measured.size() == 1 && value != measured.front();
}

}  // namespace

Number GroupModels::Row::actual_value(std::size_t metric, std::size_t repeat) const {
  return repeat < repeats() && !std::isnan(actual[metric][repeat]) ? actual[metric][repeat]
                                                                   : Number();
}

Number GroupModels::Row::error_percent(std::size_t metric, Number value) const {
  const auto& forecast = predicted[metric];
  if (!forecast || !value || *value <= 0) return std::nullopt;
  return 100 * (forecast->value / *value - 1);
}

std::optional<std::size_t> GroupModels::unknown_parameter(
    const MetricModel& model, const Configuration& configuration) const {
  for (std::size_t at = 0; at < configuration.size(); ++at) {
    if (departs_from_only_value(measured[at], configuration[at]) &&
        !(model.step && model.step->knows(at)))
      return at;
  }
  return std::nullopt;
}

GroupModels::Row GroupModels::predict(const Configuration& configuration) const {
  Row row{configuration};
  const bool is_unvaried =
      !std::ranges::equal(measured, configuration, std::not_fn(departs_from_only_value));
  for (const auto& model : models) {
    auto& predicted = row.predicted.emplace_back();
    if (!model || unknown_parameter(*model, configuration)) continue;
    if (model->step && (is_unvaried || model->step->is_beyond(configuration))) {
      predicted = model->step->predict(configuration);
      predicted->formula_value = model->formula.at(configuration);
    } else {
      predicted = model->predict(configuration);
    }
    if (!(predicted->value > 0 && std::isfinite(predicted->high))) predicted.reset();
  }
  return row;
}

Number GroupModels::Row::mummi_value(std::size_t metric, std::size_t repeat) const {
  if (metric >= mummi.size() || repeat >= mummi[metric].size() || std::isnan(mummi[metric][repeat]))
    return {};
  return mummi[metric][repeat];
}

Number GroupModels::Row::mummi_error_percent(std::size_t metric, std::size_t repeat) const {
  const Number theirs = mummi_value(metric, repeat);
  const double measured_value = theirs ? actual_value(metric, repeat).value_or(0) : 0;
  return theirs && measured_value > 0 ? Number(100 * (*theirs / measured_value - 1)) : Number();
}

bool GroupModels::has_mummi_values(std::size_t metric) const {
  return std::ranges::any_of(
      rows, [&](const Row& row) { return row.mummi_value(metric, 0).has_value(); });
}

}  // namespace nbodymark
