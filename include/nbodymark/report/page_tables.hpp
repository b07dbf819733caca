#pragma once

#include <string>

#include "nbodymark/report/comparison.hpp"
#include "nbodymark/report/model.hpp"

// All that nbodymark-plot draws, from one reading of the files: each table's name and then its CSV,
// with a zero byte after each.
namespace nbodymark {

std::string result_page_tables(Selection selection, ComparisonOptions sides);
std::string model_page_tables(const Selection& selection, const ModelOptions& options);

}  // namespace nbodymark
