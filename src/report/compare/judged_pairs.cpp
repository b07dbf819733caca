#include "src/report/compare/judged_pairs.hpp"

#include <algorithm>
#include <map>

#include "nbodymark/schema/operations.hpp"
#include "src/report/compare/matching.hpp"

namespace nbodymark {
namespace {

const DataColumn& sides_column(const Cases& cases, const std::string& by) {
  if (!by.empty()) return cases.keys[by];
  const DataColumn& label = cases.keys["label"];
  const bool has_one_label = label.is_constant_up_to(cases.keys.size - 1);
  return has_one_label && cases.keys.find("setup") != nullptr ? cases.keys["setup"] : label;
}

bool has_positive_median(const ResultCase* item) {
  return item->median > 0 && (item->count == 1 || median(item->run_medians()) > 0);
}

}  // namespace

Grouping grouping_for(const ComparisonOptions& options) {
  // Labels that are ignored are pooled, so that each night may have its own.
  const bool pools_labels =
      std::ranges::count(options.ignored, "label", lower_case) > 0 && !options.by.empty();
  return {options.metric, options.by, pools_labels ? Cells{"label"} : Cells()};
}

JudgedPairs::JudgedPairs(const Cases& all_cases, const ComparisonOptions& options)
    : cases(all_cases), by(sides_column(cases, options.by)), best_pair_(cases.all.size()) {
  for (const std::string& name : options.ignored) {
    const Column* ours = find_column(name);
    if (cases.keys.find(name) != nullptr || (ours != nullptr && ours->role < Role::setting))
      continue;
    Cells keys;
    for (const DataColumn& key : cases.keys.columns) keys.push_back(key.name);
    throw usage_error("--ignore: {} is not one of {}", quote_for_message(name), join(keys, ", "));
  }
  std::map<std::string, CaseList> cases_of;
  for (const ResultCase& item : cases.all) {
    CaseList& own = cases_of[side_of(&item)];
    if (own.empty()) sides.push_back(side_of(&item));
    own.push_back(&item);
  }
  for (const ResultFile& file : cases.results.files) {
    if (by.name == "file" && cases.results.selected_in(file).empty() &&
        (file.empty() || file.has_nothing_new) && std::ranges::count(sides, file.side) == 0)
      sides.push_back(file.side);
  }
  if (sides.size() < 2) {
    throw usage_error(
        "nothing to compare: every row has the same {}; give two files, or name another column "
        "with --by",
        by.name);
  }
  const auto base = options.base ? std::ranges::find(sides, lower_case(*options.base), lower_case)
                                 : sides.begin();
  if (base == sides.end()) {
    throw usage_error("--base: {} is not one of {}", quote_for_message(options.base.value()),
                      join(sides, ", "));
  }
  std::rotate(sides.begin(), base, base + 1);
  for (std::size_t side = 1; side < sides.size(); ++side)
    add_side(cases_of[sides[0]], cases_of[sides[side]], side, options);
  if (!options.fail_above_percent) set_verdicts(judge(pairs));
}

void JudgedPairs::set_verdicts(std::vector<Verdict> by_pair) {
  verdicts = std::move(by_pair);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    RowIndex& best = best_pair_[cases.index(*pairs[at].base)];
    if (verdicts[at].speedup > (best == 0 ? 1 : verdicts[best - 1].speedup))
      best = static_cast<RowIndex>(at + 1);
  }
}

void JudgedPairs::add_side(const CaseList& base, const CaseList& other, std::size_t side,
                           const ComparisonOptions& options) {
  const Matching matching = match_cases(cases, base, other, by.name, options);
  for (const ResultCase* item : matching.only_in_base)
    unmatched.push_back({item, side, Absence::only_in_base});
  for (const ResultCase* item : matching.of_other_setups)
    unmatched.push_back({item, side, Absence::other_setup});
  for (const ResultCase* item : matching.only_in_other)
    unmatched.push_back({item, side, Absence::only_in_new});
  std::map<ResultKind, std::size_t> family_of;
  for (const auto& [old_case, new_case] : matching.pairs) {
    const bool had_value = has_positive_median(old_case);
    const bool has_value = has_positive_median(new_case);
    if (!had_value || !has_value) {
      unmatched.push_back(
          {new_case, side, had_value ? Absence::no_new_value : Absence::no_base_value});
      continue;
    }
    const auto [family, is_new] = family_of.try_emplace(old_case->kind, families.size());
    if (is_new) families.emplace_back();
    families[family->second].push_back(pairs.size());
    pairs.push_back({.base = old_case,
                     .other = new_case,
                     .higher_is_better = higher_is_better(old_case->column->name),
                     .size = cases.number(*new_case, "bytes").value_or(cases.size(*new_case))});
  }
  if (family_of.empty()) idle_sides.push_back(sides[side]);
}

bool JudgedPairs::is_empty_message(std::size_t at) const {
  const ResultCase& item = *pairs[at].other;
  if (item.kind != ResultKind::collective || pairs[at].size > 0) return false;
  const Operation* operation = find_operation(cases.text(item, "operation"));
  const bool has_size = cases.number(item, "bytes") || cases.number(item, "total_bytes");
  return has_size && (operation == nullptr || operation->moves_data());
}

bool JudgedPairs::has_records(const Places& places) const {
  const Results& results = cases.results;
  const auto side_has = [&](const ResultCase* CasePair::* side) {
    return std::ranges::any_of(places, [&](std::size_t at) {
      return std::ranges::any_of((pairs[at].*side)->rows, [&](RowIndex row) {
        return results.runs[results.run_of(row)].record.has_value();
      });
    });
  };
  return side_has(&CasePair::base) && side_has(&CasePair::other);
}

const ResultCase* JudgedPairs::best_of(std::size_t at) const {
  const auto [base, other] = std::pair(pairs[at].base, pairs[at].other);
  if (cases.has_short_layout(*base) != cases.has_short_layout(*other))  // it has many partners
    return verdicts[at].speedup > 1 ? other : base;
  const RowIndex best = best_pair_[cases.index(*base)];
  return best == 0 ? base : pairs[best - 1].other;
}

}  // namespace nbodymark
