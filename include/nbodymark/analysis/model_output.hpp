#pragma once

#include <string>

#include "nbodymark/analysis/model_study.hpp"

namespace nbodymark {

/// The formulas, and MuMMI's table of Actual, Predict and Error.
std::string format_study(const ModelStudy& study);

/// A row for each row and metric.
std::string study_rows_csv(const ModelStudy& study);
std::string study_formulas_csv(const ModelStudy& study);
/// The same columns along the first parameter that varies, to four times its largest value, for
/// plots.
std::string study_curves_csv(const ModelStudy& study);

}  // namespace nbodymark
