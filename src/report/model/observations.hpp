#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nbodymark/report/model.hpp"
#include "src/report/model/fit/formula.hpp"

namespace nbodymark {

/// What the known form of a step takes from one of our n-body rows, beside its keys.
struct NbodyFacts {
  double evaluations_per_step;
  std::vector<double> cache_bytes;  ///< from L1 up, if the launch is on record
};

struct Observation {
  Cells group;
  Configuration configuration;
  std::vector<std::optional<double>> metrics;
  std::string hosts;  ///< empty where the file does not say
  std::string run_id;
  bool is_ours = false;
  std::optional<NbodyFacts> nbody;
};

/// The rows of any CSV or log that pass --where, less those that are wrong or failed. It completes
/// `columns`, and on this product's own results adds the groups that keep unlike cases apart.
std::vector<Observation> read_observations(const Selection& selection, ModelColumns& columns,
                                           bool complete_columns);

}  // namespace nbodymark
