#include "nbodymark/report/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/compare/matching.hpp"
#include "src/report/compare/verdict.hpp"

namespace nbodymark {
namespace {

class Comparison {
 public:
  Comparison(const Dataset& dataset, const ComparisonOptions& options)
      : dataset_(dataset),
        options_(options),
        by_(dataset.key_columns.at(dataset.key_index(options.by))) {
    for (const std::string& column : options.ignored) {
      if (dataset.key_index(column) == dataset.key_columns.size()) {
        throw usage_error("--ignore: {} is not one of {}", quote_for_message(column),
                          join(dataset.key_columns, ", "));
      }
    }
    find_pairs();
    verdicts_ = judge(pairs_);
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      auto& best = best_.try_emplace(pairs_[at].base, 1.0, pairs_[at].base).first->second;
      if (verdicts_[at].speedup > best.first) best = {verdicts_[at].speedup, pairs_[at].other};
    }
  }

  Report report() {
    if (pairs_.empty() && !options_.fail_above_percent)
      throw usage_error("{}\n{}", nothing_compared(), format_text(dataset_, unmatched_));
    warn_of_weak_bases();
    const bool passed = !options_.fail_above_percent || gate(*options_.fail_above_percent);
    return {{cases(), std::move(unmatched_), means()}, passed};
  }

 private:
  [[nodiscard]] const std::string& side_of(const ResultCase* item) const {
    return dataset_.text(*item, by_);
  }

  void find_pairs() {
    Cells names;
    std::map<std::string, Side> sides;
    for (const ResultCase& item : dataset_.cases) {
      if (!sides.contains(side_of(&item))) names.push_back(side_of(&item));
      sides[side_of(&item)].push_back(&item);
    }
    for (const std::string& file : by_ == "file" ? dataset_.empty_files : Cells{})
      names.push_back(file);
    if (names.size() < 2) {
      throw usage_error(
          "nothing to compare: every row has the same {}; give two files, or name another column "
          "with --by",
          by_);
    }
    const auto base = options_.base
                          ? std::ranges::find(names, lower_case(*options_.base), lower_case)
                          : names.begin();
    if (base == names.end())
      throw usage_error("--base: {} is not one of {}", quote_for_message(options_.base.value()),
                        join(names, ", "));
    base_ = *base;

    for (const std::string& name : names) {
      if (name == *base) continue;
      const Matching matching =
          match_cases(dataset_, sides[*base], sides[name], by_, options_.ignored);
      const auto list = [&](const ResultCase* item, const std::string& why) {
        unmatched_.add(dataset_, *item, {by_}, {*base, name, why});
      };
      for (const ResultCase* item : matching.only_in_base) list(item, "only in base");
      for (const ResultCase* item : matching.only_in_other) list(item, "only in new");
      for (const ResultCase* item : sides[name]) broken_ += item->wrong_rows > 0 ? 1 : 0;
      const std::size_t before = pairs_.size();
      for (const auto& [old_case, new_case] : matching.pairs) {
        const auto usable = [](const ResultCase* item) {
          return !item->values.empty() && median(item->values) > 0 &&
                 median(item->launch_medians()) > 0;
        };
        const bool fails = (new_case->failed_rows > 0 && old_case->failed_rows == 0) ||
                           (usable(old_case) && !usable(new_case));
        if (fails && new_case->wrong_rows == 0) ++broken_;
        if (usable(old_case) && usable(new_case)) {
          pairs_.push_back({old_case, new_case, higher_is_better(dataset_.metric(old_case->kind))});
        } else {
          list(new_case, usable(old_case) ? "no value above 0 in new" : "no value above 0 in base");
        }
      }
      if (pairs_.size() == before) idle_sides_.push_back(name);
    }
  }

  void warn_of_weak_bases() const {
    const auto count = [&](Basis basis) {
      return std::ranges::count(verdicts_, basis, &Verdict::basis);
    };
    const std::size_t needed = samples_needed(pairs_.size());
    if (count(Basis::trials) > 0) {
      print_warning(
          fmt::format("{} case(s) are tested on trials, which are correlated within a launch; {} "
                      "launches a side "
                      "would allow a test on launches",
                      count(Basis::trials), needed));
    }
    if (count(Basis::ratio) > 0) {
      print_warning(fmt::format(
          "{} case(s) have too few samples for any test, and are judged by the ratio alone; a test "
          "needs {} a side",
          count(Basis::ratio), needed));
    }
    if (!unmatched_.rows.empty())
      print_warning(fmt::format("{} case(s) are not compared; see the table unmatched",
                                unmatched_.rows.size()));
    std::set<std::string> differing;
    for (const CasePair& pair : pairs_) {
      for (std::size_t column = 0; column < pair.base->key.size(); ++column) {
        if (pair.base->key[column] != pair.other->key[column])
          differing.insert(dataset_.key_columns[column]);
      }
    }
    differing.erase(by_);
    differing.erase("label");
    if (!differing.empty())
      print_note("the sides also differ in " + join({differing.begin(), differing.end()}, ", "));
  }

  [[nodiscard]] std::string nothing_compared() const {
    return fmt::format(
        "nothing in {} could be compared with the base; --ignore COLUMN lets cases differ in a "
        "column",
        join(idle_sides_, " or "));
  }

  /// Whether nothing regressed.
  [[nodiscard]] bool gate(double limit_percent) const {
    const auto regressions = std::ranges::count_if(verdicts_, [&](const Verdict& verdict) {
      return (verdict.word == "slower" || verdict.basis == Basis::ratio) &&
             100 * (1 / verdict.speedup - 1) > limit_percent;
    });
    if (regressions > 0)
      print_error(fmt::format("{} case(s) are more than {}% slower", regressions, limit_percent));
    if (broken_ > 0)
      print_error(fmt::format("{} new case(s) have rows that are wrong or failed", broken_));
    if (!idle_sides_.empty()) print_error(nothing_compared());
    std::set<std::string> unfinished;
    for (const UnfinishedRun& run : dataset_.unfinished_runs) {
      if (run.cell(by_) != base_) unfinished.insert(run.file);
    }
    if (!unfinished.empty())
      print_error("a run did not finish in " + join({unfinished.begin(), unfinished.end()}, ", "));
    const auto undecided = std::ranges::count_if(verdicts_, [&](const Verdict& verdict) {
      return verdict.word == "cannot tell" && 100 * (1 / verdict.speedup - 1) > limit_percent;
    });
    if (undecided > 0) {
      print_warning(fmt::format(
          "{} case(s) look more than {}% slower, but the data cannot tell; run more launches",
          undecided, limit_percent));
    }
    return regressions == 0 && broken_ == 0 && idle_sides_.empty() && unfinished.empty();
  }

  [[nodiscard]] ReportTable cases() const {
    constexpr std::array kBases{"launches", "trials", "ratio"};
    ReportTable table{"cases",
                      "Each case; a speedup above 1 means that the new side is better",
                      {"metric", "base", "new", "base_median", "new_median", "speedup", "low",
                       "high", "p", "basis", "verdict", "best"}};
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      const auto& [base, other, rate] = pairs_[at];
      const Verdict& verdict = verdicts_[at];
      table.add(dataset_, *other, {by_},
                {dataset_.metric(base->kind), side_of(base), side_of(other), verdict.base_median,
                 verdict.new_median, verdict.speedup, verdict.low, verdict.high, verdict.p,
                 kBases.at(static_cast<std::size_t>(verdict.basis)), std::string(verdict.word),
                 side_of(best_.at(base).second)});
    }
    return table;
  }

  struct Mean {
    const ResultCase* base = nullptr;
    std::array<std::vector<double>, 2> logs;  ///< of the speedups, for small sizes and for large
    std::size_t base_wins = 0;
    std::size_t new_wins = 0;
  };

  static Figure geometric_mean(std::initializer_list<std::vector<double>> parts) {
    double sum = 0;
    std::size_t count = 0;
    for (const auto& logs : parts) {
      for (const double log : logs) sum += log;
      count += logs.size();
    }
    return count > 0 ? Figure(std::exp(sum / static_cast<double>(count))) : Figure();
  }

  /// For each new side: a row for each backend and precision, or operation and placement; and one
  /// for all.
  [[nodiscard]] ReportTable means() const {
    std::map<std::tuple<ResultKind, std::string, bool, Cells>, Mean> groups;
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      const auto& [base, other, rate] = pairs_[at];
      Cells key(base->key.size());
      for (const char* column : {"backend", "precision", "operation", "in_place"}) {
        if (column != by_) key[dataset_.key_index(column)] = dataset_.text(*other, column);
      }
      const bool large = dataset_.size(*base) >= (base->kind == ResultKind::nbody ? 4096 : 1 << 20);
      for (const bool overall : {false, true}) {
        Mean& mean =
            groups[{base->kind, side_of(other), overall, overall ? Cells(key.size()) : key}];
        mean.base = base;
        mean.logs.at(large ? 1 : 0).push_back(std::log(verdicts_[at].speedup));
        mean.base_wins += best_.at(base).second == base ? 1 : 0;
        mean.new_wins += best_.at(base).second == other ? 1 : 0;
      }
    }
    ReportTable table{"means",
                      "Geometric means of the speedups; large is from 1 MiB or N=4096",
                      {"base", "new", "over", "cases", "overall", "small", "large", "base_best_in",
                       "new_best_in"}};
    for (const auto& [group, mean] : groups) {
      const auto& [kind, side, overall, key] = group;
      const auto& [small, large] = mean.logs;
      table.rows.push_back({kind,
                            key,
                            {side_of(mean.base), side, overall ? "all" : "these",
                             Figure(small.size() + large.size()), geometric_mean({small, large}),
                             geometric_mean({small}), geometric_mean({large}),
                             Figure(mean.base_wins), Figure(mean.new_wins)}});
    }
    return table;
  }

  const Dataset& dataset_;
  const ComparisonOptions& options_;
  std::string by_;
  std::string base_;
  std::vector<CasePair> pairs_;
  std::vector<Verdict> verdicts_;
  std::map<const ResultCase*, std::pair<double, const ResultCase*>>
      best_;  ///< by base case: speedup, case
  ReportTable unmatched_{"unmatched", "Not compared", {"base", "new", "why"}};
  std::size_t broken_ = 0;
  Cells idle_sides_;
};

}  // namespace

void ComparisonOptions::complete(const Selection& selection) {
  if (by.empty()) by = selection.files.size() > 1 ? "file" : "label";
  if (lower_case(by) != "file") return;
  by = "file";
  const auto named = std::ranges::find(selection.files, lower_case(base.value_or("")), lower_case);
  if (!base) {
    base = selection.files.front();
  } else if (named != selection.files.end() && std::ranges::count(selection.files, *base) == 0) {
    base = *named;
  }
}

Report compare(const Dataset& dataset, const ComparisonOptions& options) {
  return Comparison(dataset, options).report();
}

}  // namespace nbodymark
