#include "src/report/model/step/step_forecast.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

std::optional<std::size_t> index_of(const Cells& names, std::string_view name) {
  const auto found = std::ranges::find(names, name, lower_case);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

double interactions(const StepShape& shape, double bodies) {
  return shape.evaluations_per_step * bodies * (bodies - 1);
}

double evaluations_per_step(const Results& results, RowIndex row) {
  constexpr double kOfDefaultIntegrator = 4;
  const auto number = [&](std::string_view name) { return results[name].number(row).value_or(0); };
  const double evaluations =
      std::round(number("interactions_per_second") * number("seconds_per_step") /
                 (number("N") * (number("N") - 1)));
  return std::isnormal(evaluations) ? evaluations : kOfDefaultIntegrator;
}

/// From L1 up, of the first run whose record has them.
std::vector<double> cache_bytes(const Results& results, RowSpan rows) {
  for (const RowIndex row : rows) {
    const auto& record = results.runs[results.run_of(row)].record;
    if (record && !record->hosts.empty() && !record->hosts[0].cache_bytes.empty())
      return {record->hosts[0].cache_bytes.begin(), record->hosts[0].cache_bytes.end()};
  }
  return {};
}

}  // namespace

StepTime StepForecast::step_at(const Counts& counts, const Configuration& configuration) {
  const auto value = [&](const Count& count) {
    return std::max(count.parameter ? configuration[*count.parameter] : count.constant, 1.0);
  };
  return {std::max(value(counts[0]), 2.0), {value(counts[1]), value(counts[2])}};
}

std::optional<StepForecast> StepForecast::of(const Results& results, RowSpan rows,
                                             std::span<const Point> points,
                                             const ModelColumns& columns, std::size_t metric,
                                             const ExchangeTimes& sweep) {
  const std::string name = lower_case(columns.metrics[metric]);
  const bool is_rate = name == "interactions_per_second";
  if (!is_rate && name != "seconds_per_step") return std::nullopt;
  const auto key = [&](std::string_view column) { return results[column].text(rows.front()); };
  const auto count_of = [&](std::string_view column) {
    return Count{index_of(columns.parameters, column), parse_number(key(column)).value_or(1)};
  };
  const Counts counts{count_of("n"), count_of("mpi_ranks"), count_of("cpu_threads")};
  if (std::ranges::count_if(counts, [](const Count& count) {
        return count.parameter.has_value();
      }) != std::ssize(columns.parameters))
    return std::nullopt;

  const StepShape shape(key, evaluations_per_step(results, rows.front()),
                        cache_bytes(results, rows), sweep);
  std::vector<StepTime> times;
  for (const Point& point : points) {
    StepTime& time = times.emplace_back(step_at(counts, point.configuration));
    time.seconds = is_rate ? interactions(shape, time.bodies) / point.value : point.value;
  }
  return StepForecast(counts, is_rate, StepModel(shape, times));
}

bool StepForecast::knows(std::size_t parameter) const {
  return counts_[1].parameter == parameter && model_.shape.exchange(1, 2);
}

bool StepForecast::is_beyond(const Configuration& configuration) const {
  const StepTime step = step_at(counts_, configuration);
  return model_.is_beyond(step.bodies, step.layout);
}

Prediction StepForecast::predict(const Configuration& configuration) const {
  const StepTime step = step_at(counts_, configuration);
  Prediction prediction = model_.predict(step.bodies, step.layout);
  if (!is_rate_) return prediction;
  std::swap(prediction.low, prediction.high);
  for (double* seconds : {&prediction.value, &prediction.low, &prediction.high})
    *seconds = interactions(model_.shape, step.bodies) / *seconds;
  return prediction;
}

}  // namespace nbodymark
