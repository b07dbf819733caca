#include <map>

#include "src/report/page/sections.hpp"

namespace nbodymark {

Section candidate_gains(const Cases& cases) {
  CaseTable table(cases, "candidates", "",
                  {metric_heading(), {"other_options"}, {"kind"}, {"candidate"}, {"gain", kTimes}});
  for (const CaseList& alike : cases.grouped_without(ResultKind::collective, {"options"})) {
    std::map<std::pair<std::string, Option>, std::map<std::string, const ResultCase*>> comparisons;
    for (const ResultCase* item : alike) {
      CaseOptions options(cases.text(*item, "options"));
      const std::string candidate = options.candidate();
      if (candidate.empty() || options.has(Option::stage) || item->median <= 0) continue;
      const Option kind = options.has(Option::algorithm) ? Option::algorithm : Option::replacement;
      options.erase(kind);
      comparisons[{options.text(), kind}][candidate] = item;
    }
    for (const auto& [comparison, candidates] : comparisons) {
      for (const auto& [name, item] : candidates) {
        if (name == "default" || !candidates.contains("default")) continue;
        const double ratio = candidates.at("default")->median / item->median;
        table.add(*item, {"options"},
                  {item->column->name, comparison.first,
                   comparison.second == Option::algorithm ? "algorithm" : "replacement", name,
                   higher_is_better(item->column->name) ? 1 / ratio : ratio});
      }
    }
  }
  return table.finish();
}

}  // namespace nbodymark
