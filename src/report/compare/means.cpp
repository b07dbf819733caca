#include <array>
#include <cmath>
#include <map>

#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

struct GeometricMean {
  void add(double value) {
    log_sum += std::log(value);
    ++count;
  }
  [[nodiscard]] Number value() const { return count > 0 ? std::exp(log_sum / count) : Number(); }

  double log_sum = 0;
  double count = 0;
};

struct Speedups {
  const CasePair* example = nullptr;
  GeometricMean all;
  GeometricMean small;
  GeometricMean large;
  double base_wins = 0;
  double new_wins = 0;
};

}  // namespace

Section means(const JudgedPairs& judged) {
  const Cases& cases = judged.cases;
  CaseTable table(cases, "means", "Geometric means of the speedups; large is from 1 MiB or N=4096",
                  after_sides({{"over"},
                               {"cases"},
                               {"overall", kTimes},
                               {"small", kTimes},
                               {"large", kTimes},
                               {"base_best_in"},
                               {"new_best_in"}}));
  Names all_keys;
  Names spanned;
  for (const DataColumn& key : cases.keys.columns) {
    all_keys.emplace_back(key.name);
    if (&key == &judged.by || !is_among(key.name, "backend precision operation in_place"))
      spanned.emplace_back(key.name);
  }
  const ColumnList kept = cases.keys_without(spanned);
  const auto add_row = [&](const Speedups& own, const Names& empty_keys, const char* over) {
    table.add(
        *own.example->other, empty_keys,
        {judged.side_of(own.example->base), judged.side_of(own.example->other), over, own.all.count,
         own.all.value(), own.small.value(), own.large.value(), own.base_wins, own.new_wins});
  };
  for (const Places& places : judged.families) {
    std::map<std::array<std::string_view, 4>, Speedups> groups;
    Speedups overall;
    for (const std::size_t at : places) {
      const CasePair& pair = judged.pairs[at];
      std::array<std::string_view, 4> key;
      for (std::size_t part = 0; part < kept.size(); ++part)
        key.at(part) = kept[part]->text(cases.index(*pair.other));
      const bool is_large =
          cases.size(*pair.base) >= (pair.base->kind == ResultKind::nbody ? 4096 : 1 << 20);
      for (Speedups* own : {&groups[key], &overall}) {
        own->example = &pair;
        own->all.add(judged.verdicts[at].speedup);
        (is_large ? own->large : own->small).add(judged.verdicts[at].speedup);
        own->base_wins += judged.best_of(at) == pair.base ? 1 : 0;
        own->new_wins += judged.best_of(at) == pair.other ? 1 : 0;
      }
    }
    for (const auto& [key, own] : groups) add_row(own, spanned, "these");
    add_row(overall, all_keys, "all");
  }
  return table.finish();
}

}  // namespace nbodymark
