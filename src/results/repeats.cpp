#include "src/results/repeats.hpp"

#include <algorithm>
#include <utility>

#include "nbodymark/core/hash.hpp"

namespace nbodymark {

// A log's values have two decimals, so two short runs may agree by chance.
constexpr std::size_t kFewestLogRows = 8;

/// Two runs are one if all the rows of either are the other's.
void RepeatFinder::find_run(const Run& run, const Rows& places, bool numbers_its_trials,
                            std::vector<Repeat>& repeats) {
  // A log's run is named by file and line, which another run may have too, and its copy may not.
  const bool has_unique_id = run.has_id && run.origin != RunOrigin::log;
  if (run.origin == RunOrigin::log && places.size() < kFewestLogRows) return;
  const Hashes& hashes = files_.back();
  std::vector<std::pair<std::uint64_t, RowIndex>> ordered;
  for (const RowIndex place : places) ordered.emplace_back(hashes[place], place);
  std::ranges::sort(ordered);
  Hashes sorted;
  for (const auto& [hash, place] : ordered) {
    if (has_unique_id && numbers_its_trials && !sorted.empty() && sorted.back() == hash) {
      repeats[place] = Repeat::of_this_file;
    } else {
      sorted.push_back(hash);
    }
  }
  std::vector<SeenRun>& alike =
      runs_[has_unique_id ? std::hash<std::string>()(run.id) : hashes[places.front()]];
  for (const SeenRun& other : alike) {
    if (!std::ranges::includes(sorted, other.sorted_rows) &&
        !std::ranges::includes(other.sorted_rows, sorted))
      continue;
    auto unmatched = other.sorted_rows.begin();
    for (const auto& [hash, place] : ordered) {
      unmatched = std::lower_bound(unmatched, other.sorted_rows.end(), hash);
      if (unmatched == other.sorted_rows.end() || *unmatched != hash) continue;
      ++unmatched;
      if (repeats[place] == Repeat::none)
        repeats[place] =
            other.file == files_.size() ? Repeat::of_this_file : Repeat::of_earlier_file;
    }
  }
  if (std::ranges::count(alike, sorted, &SeenRun::sorted_rows) == 0)
    alike.push_back({files_.size(), std::move(sorted)});
}

std::vector<Repeat> RepeatFinder::add_file(const Results& results, RowSpan rows) {
  const ResultFile& file = results.files.back();
  ColumnList columns = results.identifying_columns(file.kind);
  columns.push_back(&results["trial"]);
  const std::string_view metric = format_of(file.kind).metric;
  const DataColumn& values = results[file.has_column(metric) ? metric : "seconds_per_step"];
  Hashes& hashes = files_.emplace_back(hash_rows(rows, columns));
  for (const RowIndex row : rows) {
    // A spreadsheet keeps fewer digits than a double has.
    const auto value =
        std::bit_cast<std::uint32_t>(static_cast<float>(values.number(row).value_or(0)));
    const auto status = static_cast<std::uint64_t>(results.status(row));
    hashes[row - file.begin] = mix(hashes[row - file.begin] ^ (status << 32 | value));
  }

  std::vector<Repeat> repeats(rows.size());
  const bool numbers_its_trials = file.has_column("trial");
  for (const RowSpan own : Groups(rows, {&results.run_column()})) {
    const Run& run = results.runs[results.run_of(own.front())];
    Rows places;
    for (const RowIndex row : own) places.push_back(row - file.begin);
    find_run(run, places, numbers_its_trials, repeats);
  }

  // However short its runs, a file that holds another and then more runs has grown from it.
  for (const Hashes& earlier : files_) {
    const std::size_t count = earlier.size();
    if (count > 0 && count < rows.size() &&
        results.run_of(rows[count - 1]) != results.run_of(rows[count]) &&
        results.runs[results.run_of(rows[count])].origin == RunOrigin::log &&
        std::equal(earlier.begin(), earlier.end(), hashes.begin()))
      std::fill_n(repeats.begin(), count, Repeat::of_earlier_file);
  }
  return repeats;
}

bool repeats_earlier_values(const Results& results) {
  constexpr std::ptrdiff_t kFewestRows = 3;  // one or two rounded values may well repeat by chance
  const ResultFile& file = results.files.back();
  if (file.empty()) return false;
  const Run& run = results.runs[results.run_of(file.begin)];
  const std::vector<double> values = results[format_of(file.kind).metric].numbers(results.rows);
  const std::ptrdiff_t count = file.end - file.begin;
  if ((run.has_id && run.origin != RunOrigin::log) || count < kFewestRows ||
      std::ssize(values) < 2 * count)
    return false;
  const auto own = values.end() - count;
  return std::search(std::cmp_less(count, kFewestLogRows) ? own - count : values.begin(), own, own,
                     values.end()) != own;
}

}  // namespace nbodymark
