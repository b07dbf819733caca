#include "nbodymark/results/setups.hpp"
#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

std::set<std::string> texts_in(const DataColumn& column, const ResultCase& item) {
  std::set<std::string> texts;
  for (const RowIndex row : item.rows) {
    if (column.code(row) != 0) texts.insert(column.text(row));
  }
  return texts;
}

/// Of one side of those pairs: its runs' setups, and the cells in which the other side's differ.
SetupValues values_of(const JudgedPairs& judged, const Places& places,
                      const ResultCase* CasePair::* side, bool with_setups) {
  const Cases& cases = judged.cases;
  const ColumnList keys = cases.keys_without({judged.by.name, "label", "total_bytes", "setup"});
  const ColumnList settings{&cases.results["variant"], &cases.results["program"]};
  RunSet runs;
  SetupValues values;
  for (const std::size_t at : places) {
    const CasePair& pair = judged.pairs[at];
    const ResultCase& item = *(pair.*side);
    for (const RowIndex row : item.rows) runs.insert(cases.results.run_of(row));
    for (const DataColumn* key : keys) {
      if (key->code(cases.index(*pair.base)) == key->code(cases.index(*pair.other))) continue;
      const std::string& text = key->text(cases.index(item));
      values[key->name].insert(text.empty() ? "not recorded" : text);
    }
    for (const DataColumn* setting : settings) {
      if (setting->name != judged.by.name &&
          texts_in(*setting, *pair.base) != texts_in(*setting, *pair.other))
        values[setting->name].merge(texts_in(*setting, item));
    }
  }
  if (with_setups) values.merge(setup_values(cases.results, runs));
  return values;
}

}  // namespace

Section differences(const JudgedPairs& judged) {
  CaseTable table(judged.cases, "differences", "What differed",
                  after_sides({{"what"}, {"in_base"}, {"in_new"}}), Showing::first);
  Names all_keys;
  for (const DataColumn& key : judged.cases.keys.columns) all_keys.emplace_back(key.name);
  for (const Places& places : judged.families) {
    const bool with_setups = judged.has_records(places);
    SetupValues base = values_of(judged, places, &CasePair::base, with_setups);
    SetupValues other = values_of(judged, places, &CasePair::other, with_setups);
    for (const auto& [name, values] : other) base.try_emplace(name, std::set<std::string>{""});
    const CasePair& first = judged.pairs[places.front()];
    for (const auto& [name, values] : base) {
      const auto& others = other.try_emplace(name, std::set<std::string>{""}).first->second;
      if (values == others) continue;
      table.add(*first.base, all_keys,
                {judged.side_of(first.base), judged.side_of(first.other), name,
                 alternatives(values), alternatives(others)});
    }
  }
  return table.finish();
}

}  // namespace nbodymark
