#pragma once

#include <string>

#include "src/report/model/study.hpp"

namespace nbodymark {

std::string rounded(double value);
Cells cells_of(const Configuration& configuration);
/// "proc=8, batch=100", less the empty values.
std::string describe(const Cells& names, const Cells& values);

/// Which of a group's predictions are not the printed formula's value, and what none foresees.
std::string forecast_notes(const ModelColumns& columns, const GroupModels& group);

/// The formulas, the table of predictions and those notes, for people.
std::string format_study(const ModelStudy& study);

}  // namespace nbodymark
