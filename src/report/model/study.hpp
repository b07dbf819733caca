#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/report/model/fit/model.hpp"
#include "src/report/model/observations.hpp"
#include "src/report/model/step/step_forecast.hpp"

namespace nbodymark {

struct MetricModel : Model {
  using Model::Model;
  [[nodiscard]] bool beats_a_constant() const {
    return error_percent < 0.95 * constant_error_percent;
  }

  std::vector<Point> stray_repeats;  ///< outlying rows of points that are not outliers
  std::optional<StepForecast> step;  ///< for forecasts of our own n-body rows
};

/// One group's models, one for each metric that it has enough values of.
struct GroupModels {
  /// One configuration.
  struct Row {
    /// How many rows measured it.
    [[nodiscard]] std::size_t repeats() const { return actual.empty() ? 0 : actual[0].size(); }
    [[nodiscard]] Number actual_value(std::size_t metric, std::size_t repeat) const;
    [[nodiscard]] Number error_percent(std::size_t metric, Number value) const;
    [[nodiscard]] Number mummi_value(std::size_t metric, std::size_t repeat) const;
    [[nodiscard]] Number mummi_error_percent(std::size_t metric, std::size_t repeat) const;

    Configuration configuration;
    std::vector<std::optional<Prediction>> predicted;  ///< by metric
    std::vector<std::vector<double>> actual;  ///< by metric and repeat; NaN for an empty cell
    std::vector<std::vector<double>> mummi;   ///< MuMMI's own predictions, laid out as `actual` is
    std::string best;   ///< "time", "energy", both or neither, among the rows of --predict
    Number node_hours;  ///< this and the next are for those rows, if a metric is `runtime`
    Number efficiency;  ///< against the fewest ranks that were measured
  };

  [[nodiscard]] bool has_costs() const { return !rows.empty() && rows.back().node_hours; }
  [[nodiscard]] bool has_mummi_values(std::size_t metric) const;
  [[nodiscard]] Row predict(const Configuration& configuration) const;
  /// A parameter that the configuration changes, and that this model knows nothing about.
  [[nodiscard]] std::optional<std::size_t> unknown_parameter(
      const MetricModel& model, const Configuration& configuration) const;

  Cells group;
  std::vector<std::vector<double>> measured;  ///< by parameter: its values, ascending
  std::vector<std::optional<MetricModel>> models;
  std::vector<Row> rows;
  Number ranks_per_host;       ///< the most that a profile had
  bool has_forecasts = false;  ///< the rows are those of --test and --predict
};

struct ModelStudy {
  ModelStudy(const Results& results, const Results* tested, const ModelOptions& options,
             Messages& messages);
  ModelStudy(const ModelStudy&) = delete;  // the models point at `sweep`
  ModelStudy& operator=(const ModelStudy&) = delete;

  enum class Origin { ours, mummi, elsewhere };

  ExchangeTimes sweep;  ///< from the collective rows that came with n-body rows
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

std::string rounded(double value);
Cells cells_of(const Configuration& configuration);
/// "proc=8, batch=100", less the empty values.
std::string describe(const Cells& names, const Cells& values);

/// Notes on the predictions that differ from the printed formula, and on what no model foresees.
std::string forecast_notes(const ModelColumns& columns, const GroupModels& group);
/// The formulas, the table of predictions and those notes, for people.
std::string format_study(const ModelStudy& study);

/// The curve along one parameter, to four times its largest value or as far as the forecasts go.
std::vector<GroupModels::Row> curve_rows(const GroupModels& group);
/// The medians that were fitted, each beside the formula.
std::vector<GroupModels::Row> point_rows(const GroupModels& group);
/// A label and a unit for each parameter and metric. A CSV from elsewhere has only its names.
Section label_table(const ModelStudy& study);

}  // namespace nbodymark
