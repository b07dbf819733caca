#include <array>
#include <cmath>

#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

struct Mean {
  const ResultCase* base = nullptr;
  std::array<std::vector<double>, 2> logs;  ///< of the speedups, for small sizes and for large
  std::size_t base_wins = 0;
  std::size_t new_wins = 0;
};

Figure geometric_mean(std::initializer_list<std::vector<double>> parts) {
  double sum = 0;
  std::size_t count = 0;
  for (const auto& logs : parts) {
    for (const double log : logs) sum += log;
    count += logs.size();
  }
  return count > 0 ? Figure(std::exp(sum / static_cast<double>(count))) : Figure();
}

}  // namespace

ReportTable means(const JudgedPairs& judged) {
  const auto& [dataset, by, pairs, verdicts, best] = judged;
  std::map<std::tuple<ResultKind, std::string, bool, Cells>, Mean> groups;
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const ResultCase* base = pairs[at].base;
    const ResultCase* other = pairs[at].other;
    Cells key(base->key.size());
    for (const char* column : {"backend", "precision", "operation", "in_place"}) {
      if (column != by) key[dataset.key_index(column)] = dataset.text(*other, column);
    }
    const bool large = dataset.size(*base) >= (base->kind == ResultKind::nbody ? 4096 : 1 << 20);
    for (const bool overall : {false, true}) {
      Mean& mean =
          groups[{base->kind, judged.side_of(other), overall, overall ? Cells(key.size()) : key}];
      mean.base = base;
      mean.logs.at(large ? 1 : 0).push_back(std::log(verdicts[at].speedup));
      mean.base_wins += best.at(base).second == base ? 1 : 0;
      mean.new_wins += best.at(base).second == other ? 1 : 0;
    }
  }
  ReportTable table{
      "means",
      "Geometric means of the speedups; large is from 1 MiB or N=4096",
      {"base", "new", "over", "cases", "overall", "small", "large", "base_best_in", "new_best_in"}};
  for (const auto& [group, mean] : groups) {
    const auto& [kind, side, overall, key] = group;
    const auto& [small, large] = mean.logs;
    table.rows.push_back({kind,
                          key,
                          {judged.side_of(mean.base), side, overall ? "all" : "these",
                           Figure(small.size() + large.size()), geometric_mean({small, large}),
                           geometric_mean({small}), geometric_mean({large}), Figure(mean.base_wins),
                           Figure(mean.new_wins)}});
  }
  return table;
}

}  // namespace nbodymark
