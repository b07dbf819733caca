#pragma once

#include <array>
#include <optional>
#include <span>

#include "nbodymark/report/model.hpp"
#include "src/report/model/fit/search.hpp"
#include "src/report/model/step/step_model.hpp"

namespace nbodymark {

/// A StepModel in a study's terms: its parameters, and the time of a step or the rate.
class StepForecast {
 public:
  /// For one group of n-body rows. Nothing for other metrics, or for parameters other than N, ranks
  /// and threads.
  static std::optional<StepForecast> of(const Results& results, RowSpan rows,
                                        std::span<const Point> points, const ModelColumns& columns,
                                        std::size_t metric, const ExchangeTimes& sweep);

  /// Whether a sweep stands in for measurements along that parameter.
  [[nodiscard]] bool knows(std::size_t parameter) const;
  [[nodiscard]] bool is_beyond(const Configuration& configuration) const;
  [[nodiscard]] Prediction predict(const Configuration& configuration) const;

 private:
  /// N, ranks or threads: a parameter, or else the same in the whole group.
  struct Count {
    std::optional<std::size_t> parameter;
    double constant = 1;
  };
  using Counts = std::array<Count, 3>;

  StepForecast(const Counts& counts, bool is_rate, StepModel model)
      : counts_(counts), is_rate_(is_rate), model_(std::move(model)) {}
  static StepTime step_at(const Counts& counts, const Configuration& configuration);

  Counts counts_;
  bool is_rate_;
  StepModel model_;
};

}  // namespace nbodymark
