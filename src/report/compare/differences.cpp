#include "src/report/compare/sections.hpp"
#include "src/report/dataset/setups.hpp"

namespace nbodymark {
namespace {

/// Of one side of those pairs: its launches' setups, and the cells in which the other side's
/// differ.
SetupValues values_of(const JudgedPairs& judged, const std::vector<std::size_t>& places,
                      const ResultCase* CasePair::* side, bool with_setups) {
  const Dataset& dataset = judged.dataset;
  std::set<int> launches;
  SetupValues values;
  for (const std::size_t at : places) {
    const CasePair& pair = judged.pairs[at];
    const ResultCase& item = *(pair.*side);
    launches.insert(item.launches.begin(), item.launches.end());
    for (std::size_t column = 0; column < item.key.size(); ++column) {
      const std::string& name = dataset.key_columns[column];
      if (name == judged.by || name == "label" || name == "total_bytes") continue;
      if (pair.base->key[column] != pair.other->key[column])
        values[name].insert(item.key[column].empty() ? "not recorded" : item.key[column]);
    }
    if (pair.base->variants != pair.other->variants)
      values["variant"].insert(item.variants.begin(), item.variants.end());
  }
  if (with_setups) values.merge(setup_values(dataset.launches, launches));
  return values;
}

}  // namespace

ReportTable differences(const JudgedPairs& judged) {
  ReportTable table{.name = "differences",
                    .title = "What differed",
                    .columns = {"base", "new", "what", "in_base", "in_new"},
                    .showing = Showing::first};
  for (const auto& [family, places] : judged.families()) {
    const bool with_setups = judged.has_records(places);
    SetupValues base = values_of(judged, places, &CasePair::base, with_setups);
    SetupValues other = values_of(judged, places, &CasePair::other, with_setups);
    for (const auto& [name, values] : other) base.try_emplace(name, std::set<std::string>{""});
    const CasePair& first = judged.pairs[places.front()];
    for (const auto& [name, values] : base) {
      const auto& others = other.try_emplace(name, std::set<std::string>{""}).first->second;
      if (values == others) continue;
      table.rows.push_back({first.base->kind,
                            Cells(first.base->key.size()),
                            {judged.side_of(first.base), judged.side_of(first.other), name,
                             alternatives(values), alternatives(others)}});
    }
  }
  return table;
}

}  // namespace nbodymark
