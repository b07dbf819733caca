#include "nbodymark/report/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/compare/matching.hpp"
#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

constexpr const char* kMedianCall = "p50_us";

/// The extra that holds the median call, if the metric is the mean and every row has both.
std::optional<std::size_t> median_call_of(const Dataset& dataset, const ResultCase& base,
                                          const ResultCase& other) {
  const std::size_t extra =
      std::ranges::find(dataset.extra_names, kMedianCall) - dataset.extra_names.begin();
  const auto is_whole = [&](const ResultCase& item) {
    const Samples& calls = item.extras.at(extra);
    return calls.launches == item.launches && std::ranges::min(calls.values) > 0;
  };
  const bool has_both = dataset.metric(base) == "t_avg_us" && is_whole(base) && is_whole(other);
  return has_both ? std::optional(extra) : std::nullopt;
}

class Comparison : JudgedPairs {
 public:
  Comparison(const Dataset& rows, const ComparisonOptions& options)
      : JudgedPairs{rows, rows.key_columns.at(rows.key_index(options.by))}, options_(options) {
    for (const std::string& column : options.ignored) {
      if (dataset.key_index(column) == dataset.key_columns.size()) {
        throw usage_error("--ignore: {} is not one of {}", quote_for_message(column),
                          join(dataset.key_columns, ", "));
      }
    }
    find_pairs();
    verdicts = judge(pairs);
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      auto& leader = best.try_emplace(pairs[at].base, 1.0, pairs[at].base).first->second;
      if (verdicts[at].speedup > leader.first) leader = {verdicts[at].speedup, pairs[at].other};
    }
  }

  Report report() {
    if (pairs.empty() && !options_.fail_above_percent)
      throw usage_error("{}\n{}", nothing_compared(), format_text(dataset, unmatched_));
    warn_of_weak_bases();
    const std::optional<double>& limit_percent = options_.fail_above_percent;
    const Regressions regressions =
        limit_percent ? find_regressions(*this, *limit_percent) : Regressions();
    const Cells faults = limit_percent ? gate(regressions.shown, *limit_percent) : Cells();
    for (const std::string& fault : faults) print_error(fault);
    const bool passed = faults.empty();
    const ReportTable differing = differences(*this);
    Report report{.passed = passed, .conclusion = conclusion(*this, differing)};
    report.tables.push_back(cases());  // a list in braces would copy it
    report.tables.insert(report.tables.end(), {unmatched_, means(*this), differing});
    if (!limit_percent) return report;

    Cells lines{"FAIL: " + join(faults, "; ") + '.'};
    if (passed) {
      lines = suspicions(*this, regressions.suspects);
      lines.insert(lines.begin(), fmt::format("PASS: no case is shown to be more than {}% slower.",
                                              *limit_percent));
    }
    if (missing_ > 0)
      lines.push_back(
          fmt::format("{} case(s) of the base have no new rows, and are not judged.", missing_));
    report.conclusion.insert(report.conclusion.begin(), lines.begin(), lines.end());
    return report;
  }

 private:
  void add_pair(const ResultCase* base, const ResultCase* other) {
    const auto number_in = [](auto& numbers, const std::string& name) {
      return numbers.try_emplace(name, numbers.size()).first->second;
    };
    Cells key = other->key;
    for (const char* size : {"N", "bytes", "total_bytes"}) {
      if (size != by) key[dataset.key_index(size)].clear();
    }
    pairs.push_back(
        {.base = base,
         .other = other,
         .higher_is_better = higher_is_better(dataset.metric(*base)),
         .family = number_in(families_,
                             fmt::format("{} {}", static_cast<int>(base->kind), side_of(other))),
         .series = number_in(series_, join(key, std::string(1, '\0'))),
         .size = dataset.number(*other, "bytes").value_or(dataset.size(*other)),
         .median_call = median_call_of(dataset, *base, *other)});
  }

  void find_pairs() {
    Cells names;
    std::map<std::string, Side> sides;
    for (const ResultCase& item : dataset.cases) {
      if (!sides.contains(side_of(&item))) names.push_back(side_of(&item));
      sides[side_of(&item)].push_back(&item);
    }
    for (const std::string& file : by == "file" ? dataset.empty_files : Cells{}) {
      if (std::ranges::count(names, file) == 0) names.push_back(file);
    }
    if (names.size() < 2) {
      throw usage_error(
          "nothing to compare: every row has the same {}; give two files, or name another column "
          "with --by",
          by);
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
          match_cases(dataset, sides[*base], sides[name], by, options_.ignored);
      const auto list = [&](const ResultCase* item, const std::string& why) {
        unmatched_.add(dataset, *item, {by}, {*base, name, why});
      };
      missing_ += matching.only_in_base.size();
      for (const ResultCase* item : matching.only_in_base) list(item, "only in base");
      for (const ResultCase* item : matching.only_in_other) list(item, "only in new");
      for (const ResultCase* item : sides[name]) broken_ += item->wrong_rows > 0 ? 1 : 0;
      const std::size_t before = pairs.size();
      for (const auto& [old_case, new_case] : matching.pairs) {
        const auto usable = [](const ResultCase* item) {
          return !item->values.empty() && median(item->values) > 0 &&
                 median(item->launch_medians()) > 0;
        };
        const bool fails = (new_case->failed_rows > 0 && old_case->failed_rows == 0) ||
                           (usable(old_case) && !usable(new_case));
        if (fails && new_case->wrong_rows == 0) ++broken_;
        if (usable(old_case) && usable(new_case)) {
          add_pair(old_case, new_case);
        } else {
          list(new_case, usable(old_case) ? "no value above 0 in new" : "no value above 0 in base");
        }
      }
      if (pairs.size() == before) idle_sides_.push_back(name);
    }
  }

  void warn_of_weak_bases() const {
    const auto count = [&](Basis basis) {
      return std::ranges::count(verdicts, basis, &Verdict::basis);
    };
    const std::size_t needed = samples_needed(pairs.size());
    if (count(Basis::trials) > 0) {
      print_warning(
          fmt::format("{} case(s) are tested on trials, which are correlated within a launch; {} "
                      "launches a side would allow a test on launches",
                      count(Basis::trials), needed));
    }
    if (count(Basis::ratio) > 0) {
      print_warning(fmt::format(
          "{} case(s) have too few samples for any test, and are judged by the ratio alone; a test "
          "needs {} a side",
          count(Basis::ratio), needed));
    }
    if (const auto alike = std::ranges::count_if(verdicts, &Verdict::is_on_like_launches);
        alike > 0) {
      print_note(fmt::format(
          "{} case(s) are held against only the launches that are most like the new side", alike));
    }
    if (!unmatched_.rows.empty())
      print_warning(fmt::format("{} case(s) are not compared; see the table unmatched",
                                unmatched_.rows.size()));
    std::set<std::string> differing;
    for (const CasePair& pair : pairs) {
      for (std::size_t column = 0; column < pair.base->key.size(); ++column) {
        if (pair.base->key[column] != pair.other->key[column])
          differing.insert(dataset.key_columns[column]);
      }
    }
    differing.erase(by);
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

  /// The reasons to fail.
  [[nodiscard]] Cells gate(std::size_t regressions, double limit_percent) const {
    Cells faults;
    if (regressions > 0)
      faults.push_back(
          fmt::format("{} case(s) are more than {}% slower", regressions, limit_percent));
    if (broken_ > 0)
      faults.push_back(fmt::format("{} new case(s) have rows that are wrong or failed", broken_));
    if (!idle_sides_.empty()) faults.push_back(nothing_compared());
    std::set<std::string> unfinished;
    for (const UnfinishedRun& run : dataset.unfinished_runs) {
      if (run.cell(by) != base_) unfinished.insert(run.file);
    }
    if (!unfinished.empty())
      faults.push_back("a run did not finish in " +
                       join({unfinished.begin(), unfinished.end()}, ", "));
    return faults;
  }

  [[nodiscard]] ReportTable cases() const {
    constexpr std::array kBases{"launches", "history", "trials", "ratio"};
    ReportTable table{"cases",
                      "Each case; a speedup above 1 means that the new side is better",
                      {"metric", "base", "new", "base_median", "new_median", "speedup", "low",
                       "high", "p", "basis", "verdict", "best", "launches_needed"}};
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      const ResultCase* base = pairs[at].base;
      const ResultCase* other = pairs[at].other;
      const Verdict& verdict = verdicts[at];
      const auto& interval = verdict.interval;
      table.add(dataset, *other, {by},
                {dataset.metric(*base), side_of(base), side_of(other), verdict.base_median,
                 verdict.new_median, verdict.speedup, interval ? Figure(interval->low) : Figure(),
                 interval ? Figure(interval->high) : Figure(), verdict.p,
                 kBases.at(static_cast<std::size_t>(verdict.basis)), std::string(verdict.word),
                 side_of(best.at(base).second), verdict.launches_needed});
    }
    return table;
  }

  const ComparisonOptions& options_;
  std::string base_;
  std::map<std::string, std::size_t> families_;
  std::map<std::string, std::size_t> series_;
  ReportTable unmatched_{"unmatched", "Not compared", {"base", "new", "why"}};
  std::size_t broken_ = 0;
  std::size_t missing_ = 0;
  Cells idle_sides_;
};

}  // namespace

std::vector<ExtraColumn> comparison_columns() { return {{kMedianCall}}; }

void ComparisonOptions::complete(Selection& selection) {
  Cells sides;
  const auto find_sides = [&](bool pools_folders) {
    selection.pools_folders = pools_folders;
    sides.clear();
    for (const std::string& file : selection.files) sides.push_back(selection.side_of(file));
    sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
  };
  find_sides(by.empty() && !selection.folders.contains(base.value_or("")));
  if (sides.size() < 2) find_sides(false);

  if (by.empty()) by = sides.size() > 1 ? "file" : "label";
  if (lower_case(by) != "file") return;
  by = "file";
  const auto named = std::ranges::find(sides, lower_case(base.value_or("")), lower_case);
  if (!base) {
    base = sides.front();
  } else if (named != sides.end() && std::ranges::count(sides, *base) == 0) {
    base = *named;
  }
}

Cells ComparisonOptions::pooled_columns() const {
  const bool ignores_label = std::ranges::count(ignored, "label", lower_case) > 0;
  return ignores_label && lower_case(by) != "label" ? Cells{"label"} : Cells();
}

Report compare(const Dataset& dataset, const ComparisonOptions& options) {
  return Comparison(dataset, options).report();
}

}  // namespace nbodymark
