#pragma once

#include <string>
#include <vector>

#include "src/report/model/study.hpp"

namespace nbodymark {

/// Along one parameter, to four times its largest value or as far as the forecasts go.
std::vector<GroupModels::Row> curve_rows(const GroupModels& group);

/// The medians that were fitted, each beside the formula.
std::vector<GroupModels::Row> point_rows(const GroupModels& group);

/// `name,label,unit` for each parameter and metric. A CSV from elsewhere has only its names.
std::string labels_csv(const ModelStudy& study);

}  // namespace nbodymark
