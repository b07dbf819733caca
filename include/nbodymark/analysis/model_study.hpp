#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nbodymark/analysis/model_data.hpp"
#include "nbodymark/model/model.hpp"

namespace nbodymark {

struct ModelOptions {
  ModelColumns columns;
  std::optional<std::string> test_file;
  Cells predictions;  ///< each as in "proc=768,1536,batch=100"
  std::optional<std::string> hosts_parameter;
};

struct MetricModel : Model {
  using Model::Model;
  std::vector<Point> stray_repeats;  ///< unusual rows of points that are not outliers themselves
};

/// One group's models, one for each metric that it has enough values of.
struct GroupModels {
  struct Row {
    Configuration configuration;
    std::vector<std::optional<double>> actual;  ///< by metric, as is the next
    std::vector<std::optional<Prediction>> predicted;
    std::string best;  ///< "time", "energy", both or neither, among the rows of --predict
  };

  [[nodiscard]] Row predict(const Configuration& configuration) const;

  Cells group;
  std::vector<std::vector<double>> measured;  ///< by parameter: its values, ascending
  std::vector<std::optional<MetricModel>> models;
  std::vector<Row> rows;
};

struct ModelStudy {
  ModelStudy(const Selection& selection, const ModelOptions& options);

  ModelColumns columns;  ///< less the metrics that have no model and the groups that never vary
  std::vector<GroupModels> groups;
  std::string energy_rule;  ///< how the best for energy was found; empty if it was not
};

}  // namespace nbodymark
