#include "src/report/compare/timeline.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "nbodymark/results/accepted.hpp"

namespace nbodymark {
namespace {

/// Of cases that differ only in where they ran: whether a new side has several, or they take turns.
bool run_side_by_side(const Cases& cases, RowSpan alike, const std::string& base,
                      const std::vector<std::size_t>& numbers) {
  std::set<std::pair<std::size_t, RowIndex>> in_time;
  std::size_t in_base = 0;
  for (const RowIndex at : alike) {
    if (cases.text(cases.all[at], "file") != base) continue;
    ++in_base;
    for (const RowIndex row : cases.all[at].all_rows())
      in_time.emplace(numbers[cases.results.run_of(row)], at);
  }
  if (alike.size() - in_base > 1) return true;
  std::size_t stretches = 0;
  for (std::optional<RowIndex> last; const auto& [when, at] : in_time)
    stretches += std::exchange(last, at) != at ? 1 : 0;
  // One night elsewhere and back again makes one more stretch than there are cases.
  return stretches > in_base + 1;
}

}  // namespace

Timeline::Timeline(const JudgedPairs& judged)
    : results_(judged.cases.results), numbers_(results_.run_numbers()) {
  const auto accepted = accepted_run(
      results_, judged.by.name == "file" ? judged.sides.front() : results_.files.front().side);
  if (!accepted) return;
  accepted_ = numbers_[*accepted];
  // A night may have several runs, with other cases in each.
  for (const ResultCase& item : judged.cases.all) {
    const std::vector<RunMedian> runs = runs_of(item);
    const auto own = std::ranges::find(runs, *accepted, &RunMedian::run);
    if (own != runs.end() && own != runs.begin())
      night_begin_ = std::max(night_begin_, numbers_[own[-1].run] + 1);
  }
  if (night_begin_ == 0) night_begin_ = accepted_;
}

std::vector<RunMedian> Timeline::runs_of(const Samples& samples) const {
  std::vector<RunMedian> runs;
  for (const auto& [run, value] : samples.medians_by_run())
    runs.push_back({static_cast<std::size_t>(run), value});
  std::ranges::sort(runs, {}, [&](const RunMedian& own) { return numbers_[own.run]; });
  return runs;
}

std::vector<RunMedian> Timeline::since_accepted(std::vector<RunMedian> runs) const {
  const auto later = std::ranges::upper_bound(
      runs, accepted_, {}, [&](const RunMedian& own) { return numbers_[own.run]; });
  if (later != runs.begin()) runs.erase(runs.begin(), later - 1);
  return runs;
}

std::size_t Timeline::last_number(const ResultCase& item) const {
  std::size_t last = 0;
  for (const RowIndex row : item.all_rows()) last = std::max(last, numbers_[results_.run_of(row)]);
  return last;
}

Grouping grouping_for_gate(const Cases& cases, const ComparisonOptions& options) {
  Grouping grouping = cases.grouping;
  if (options.by != "file") return grouping;
  Names places{"file"};
  for (const DataColumn& key : cases.keys.columns) {
    const Column* column = find_column(key.name);
    if ((key.name == "setup" || (column != nullptr && column->role == Role::place)) &&
        !key.is_constant_up_to(cases.keys.size - 1))
      places.emplace_back(key.name);
  }
  if (places.size() == 1) return grouping;
  Rows all(cases.all.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<std::size_t> numbers = cases.results.run_numbers();
  bool base_varies = false;
  for (const RowSpan alike : Groups(all, cases.keys_without(places))) {
    if (run_side_by_side(cases, alike, options.base.value(), numbers)) return grouping;
    base_varies |= alike.size() > 2;
  }
  grouping.pools_setups = true;
  if (base_varies) grouping.merged.insert(grouping.merged.end(), places.begin() + 1, places.end());
  return grouping;
}

}  // namespace nbodymark
