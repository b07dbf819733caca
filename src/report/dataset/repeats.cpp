#include "src/report/dataset/repeats.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace nbodymark {
namespace {

// A log's figures have two decimals, so two short runs may agree by chance.
constexpr std::size_t kRowsBeyondChance = 8;

/// A log's run is named by file and line, which another run may have too, and its copy may not.
bool is_from_log(const std::string& run_id) { return run_id.find(':') != std::string::npos; }

/// The rows of each launch, less those that it has twice.
std::vector<std::vector<std::size_t>> rows_by_launch(const FileMarks& file,
                                                     std::vector<Repeat>& repeats) {
  std::vector<std::vector<std::size_t>> launches;
  std::unordered_map<std::size_t, std::size_t> latest;
  std::vector<std::unordered_set<std::uint64_t>> seen(file.run_ids.size());
  if (seen.size() == 1) seen.front().reserve(file.rows.size());
  for (std::size_t at = 0; at < file.rows.size(); ++at) {
    const RowMark& row = file.rows[at];
    const std::string& run_id = file.run_ids[row.launch];
    if (!run_id.empty() && !is_from_log(run_id) && file.numbers_its_trials &&
        !seen[row.launch].insert(row.whole).second) {
      repeats[at] = Repeat::of_this_file;
      continue;
    }
    const auto [entry, is_new] = latest.try_emplace(row.launch);
    if (is_new ||
        (is_from_log(run_id) && file.rows[launches[entry->second].front()].place == row.place)) {
      entry->second = launches.size();
      launches.emplace_back();
    }
    launches[entry->second].push_back(at);
  }
  return launches;
}

}  // namespace

/// Two launches are one if all the rows of either are the other's.
void RepeatFinder::find_launch(const FileMarks& file, const std::vector<std::size_t>& rows,
                               std::vector<Repeat>& repeats) {
  const RowMark& first = file.rows[rows.front()];
  const std::string& run_id = file.run_ids[first.launch];
  if (is_from_log(run_id) && rows.size() < kRowsBeyondChance) return;
  Hashes sorted;
  for (const std::size_t at : rows) sorted.push_back(file.rows[at].whole);
  std::ranges::sort(sorted);
  std::vector<Launch>& alike =
      launches_[run_id.empty() || is_from_log(run_id) ? first.whole
                                                      : std::hash<std::string>()(run_id)];
  for (const Launch& other : alike) {
    if (!std::ranges::includes(sorted, other.sorted_rows) &&
        !std::ranges::includes(other.sorted_rows, sorted))
      continue;
    std::multiset<std::uint64_t> unmatched(other.sorted_rows.begin(), other.sorted_rows.end());
    for (const std::size_t at : rows) {
      if (unmatched.extract(file.rows[at].whole) && repeats[at] == Repeat::none)
        repeats[at] = other.file == files_.size() ? Repeat::of_this_file : Repeat::of_earlier_file;
    }
  }
  if (std::ranges::count(alike, sorted, &Launch::sorted_rows) == 0)
    alike.push_back({files_.size(), std::move(sorted)});
}

std::vector<Repeat> RepeatFinder::add_file(const FileMarks& file) {
  std::vector<Repeat> repeats(file.rows.size());
  for (const auto& rows : rows_by_launch(file, repeats)) find_launch(file, rows, repeats);

  // However short its runs, a file that holds another and then more launches has grown from it.
  Hashes hashes;
  for (const RowMark& row : file.rows) hashes.push_back(row.whole);
  for (const Hashes& earlier : files_) {
    const std::size_t count = earlier.size();
    if (count > 0 && count < hashes.size() &&
        file.rows[count - 1].launch != file.rows[count].launch &&
        is_from_log(file.run_ids[file.rows[count].launch]) &&
        std::equal(earlier.begin(), earlier.end(), hashes.begin()))
      std::fill_n(repeats.begin(), count, Repeat::of_earlier_file);
  }
  files_.push_back(std::move(hashes));
  return repeats;
}

}  // namespace nbodymark
