#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/report/model/fit/model.hpp"
#include "src/report/model/observations.hpp"
#include "src/report/model/sources.hpp"
#include "src/report/model/step/step_forecast.hpp"

namespace nbodymark {

struct MetricModel : Model {
  using Model::Model;
  [[nodiscard]] bool beats_a_constant() const {
    return error_percent < 0.95 * constant_error_percent;
  }

  std::vector<Point> stray_repeats;  ///< unusual rows of points that are not outliers themselves
  std::optional<StepForecast> step;  ///< for forecasts of our own n-body rows
};

/// One group's models, one for each metric that it has enough values of.
struct GroupModels {
  struct Row {
    [[nodiscard]] std::optional<double> error_percent(std::size_t metric) const;

    Configuration configuration;
    std::vector<std::optional<double>> actual;  ///< by metric, as is the next
    std::vector<std::optional<Prediction>> predicted;
    std::string best;  ///< "time", "energy", both or neither, among the rows of --predict
  };

  [[nodiscard]] Row predict(const Configuration& configuration) const;
  /// A parameter that the configuration changes, and that this model knows nothing about.
  [[nodiscard]] std::optional<std::size_t> unknown_parameter(
      const MetricModel& model, const Configuration& configuration) const;

  Cells group;
  std::vector<std::vector<double>> measured;  ///< by parameter: its values, ascending
  std::vector<std::optional<MetricModel>> models;
  std::vector<Row> rows;
  bool has_forecasts = false;  ///< the rows are those of --test and --predict
};

struct ModelStudy {
  ModelStudy(const Selection& selection, const ModelOptions& options);
  ModelStudy(const ModelStudy&) = delete;  // the models point at the sources' sweep
  ModelStudy& operator=(const ModelStudy&) = delete;

  enum class Origin { ours, mummi, elsewhere };

  ModelSources sources;
  Origin origin = Origin::elsewhere;
  ModelColumns columns;  ///< less the metrics that have no model and the groups that never vary
  std::vector<GroupModels> groups;
  std::string energy_rule;  ///< how the best for energy was found; empty if it was not
};

/// Throws a usage error if the configuration changes a parameter that no model knows about.
void require_within_reach(const GroupModels& group, const Configuration& configuration,
                          const Cells& parameters);

/// Adds the rows of --predict, and marks the best. Returns how it reckoned the energy, if it could.
std::string add_requested_rows(GroupModels& group, const ModelColumns& columns,
                               const ModelOptions& options);

}  // namespace nbodymark
