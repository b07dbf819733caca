#include "src/report/compare/matching.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace nbodymark {
namespace {

/// Columns that change with `by` without the user's asking.
Cells consequences_of(const std::string& by) {
  if (by == "backend") return {"kernel", "exchange", "mpi_ranks", "cpu_threads", "gpus"};
  if (by == "mpi_ranks" || by == "gpus") return {"mpi_ranks", "gpus"};
  if (by == "kernel") return {"exchange"};
  if (by == "ranks") return {"total_bytes"};
  if (by == "bytes" || by == "total_bytes") return {"bytes", "total_bytes"};
  if (by == "operation") return {"type", "redop", "root", "total_bytes"};
  return {};
}

bool never_records(const Side& side, ResultKind kind, std::size_t column) {
  return std::ranges::all_of(side, [&](const ResultCase* item) {
    return item->kind != kind || item->key[column].empty();
  });
}

Cells key_without(const ResultCase& item, const std::set<std::size_t>& columns) {
  Cells key = item.key;
  for (const std::size_t column : columns) key[column].clear();
  return key;
}

bool varies(const Side& side, std::size_t column) {
  return std::ranges::any_of(
      side, [&](const ResultCase* item) { return item->key[column] != side.front()->key[column]; });
}

}  // namespace

Matching match_cases(const Dataset& dataset, const Side& base, const Side& other,
                     const std::string& by, const Cells& ignored) {
  std::map<ResultKind, std::set<std::size_t>> loose;
  for (const ResultKind kind : kOurKinds) {
    for (const Cells& columns : {Cells{by}, consequences_of(by), ignored}) {
      for (const std::string& column : columns) loose[kind].insert(dataset.key_index(column));
    }
    for (std::size_t at = 0; at < dataset.key_columns.size(); ++at) {
      const Column* column = find_column(dataset.key_columns[at]);
      const Role role = column != nullptr ? column->role : Role::key;
      if (role == Role::place || (role != Role::variant && (never_records(base, kind, at) ||
                                                            never_records(other, kind, at))))
        loose[kind].insert(at);
    }
  }
  std::map<Cells, std::pair<Side, Side>> groups;
  for (const ResultCase* item : base)
    groups[key_without(*item, loose[item->kind])].first.push_back(item);
  for (const ResultCase* item : other)
    groups[key_without(*item, loose[item->kind])].second.push_back(item);

  std::map<const ResultCase*, const ResultCase*> partner;
  for (const auto& [key, sides] : groups) {
    if (sides.first.empty() || sides.second.empty()) continue;
    std::set<std::size_t> free = loose[sides.first.front()->kind];
    std::erase_if(free, [&, &both = sides](std::size_t column) {
      return varies(both.first, column) || varies(both.second, column);
    });
    std::map<Cells, const ResultCase*> bases;
    for (const ResultCase* item : sides.first) bases[key_without(*item, free)] = item;
    for (const ResultCase* item : sides.second) {
      if (const auto found = bases.find(key_without(*item, free)); found != bases.end()) {
        partner[item] = found->second;
        partner[found->second] = item;
      }
    }
  }

  Matching matching;
  for (const ResultCase* item : base) {
    if (partner.contains(item)) {
      matching.pairs.emplace_back(item, partner[item]);
    } else {
      matching.only_in_base.push_back(item);
    }
  }
  std::ranges::copy_if(other, std::back_inserter(matching.only_in_other),
                       [&](const ResultCase* item) { return !partner.contains(item); });
  return matching;
}

}  // namespace nbodymark
