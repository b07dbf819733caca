#include "src/report/summary/requirements.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/report/summary.hpp"

namespace nbodymark {

std::string outcome_of(const ResultCase& item, const Scaling& scaling, const Rules& requirements) {
  Cells misses;
  bool is_judged = false;
  for (std::size_t at = 0; at < requirements.size(); ++at) {
    const Rule& rule = requirements[at];
    const Samples& samples = item.extras[kFirstRequired + at];
    if (!samples.is_in_scope) continue;
    is_judged = true;
    Figure value = samples.values.empty() ? Figure() : median(samples.values);
    if (is_scaling_column(rule.bound.column)) value = scaling.figure(item, rule.bound.column);
    if (!value) {
      misses.push_back(rule.text + " (no value)");
    } else if (!rule.bound.holds(*value)) {
      misses.push_back(fmt::format("{} (is {:.4g})", rule.text, *value));
    }
  }
  if (!is_judged) return "";
  if (item.wrong_rows + item.failed_rows > 0) misses.emplace_back("has wrong or failed rows");
  return misses.empty() ? "met" : "MISSED " + join(misses, ", ");
}

bool all_match_a_row(const Dataset& dataset, const Rules& requirements) {
  bool all_match = true;
  for (std::size_t at = 0; at < requirements.size(); ++at) {
    const Rule& rule = requirements[at];
    if (!is_scaling_column(rule.bound.column)) dataset.require_column(rule.bound.column);
    for (const ColumnFilter& filter : rule.scope) dataset.require_column(filter.column);
    if (std::ranges::any_of(dataset.cases, [&](const ResultCase& item) {
          return item.extras[kFirstRequired + at].is_in_scope;
        }))
      continue;
    print_error("no row matches the rule " + rule.text);
    all_match = false;
  }
  return all_match;
}

}  // namespace nbodymark
