#include "nbodymark/results/accepted.hpp"

#include <algorithm>
#include <filesystem>

#include "nbodymark/results/load.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

std::filesystem::path accepted_path(const ResultFile& file) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(file.path, ignored) += ".accepted";
}

/// The ids of a log's runs hold the path by which the file was named, which may change.
std::string stored_name(const ResultFile& file, const Run& run) {
  std::string name = run.id;
  if (const auto at = name.rfind(file.path);
      run.origin == RunOrigin::log && at != std::string::npos)
    name.erase(at, file.path.size());
  return name;
}

}  // namespace

const Run& accept_run(const Results& history, const std::optional<std::string>& run_id,
                      Messages& messages) {
  if (history.rows.empty()) throw usage_error("the history has no run to accept");
  const std::vector<std::size_t> numbers = history.run_numbers();
  const Run& latest = history.runs[std::ranges::max_element(numbers) - numbers.begin()];
  const auto first = std::ranges::find(
      history.rows, run_id.value_or(latest.id),
      [&](RowIndex row) -> const std::string& { return history.runs[history.run_of(row)].id; });
  if (first == history.rows.end())
    throw usage_error("the history has no run {}; its last one is {}",
                      quote_for_message(run_id.value()), latest.id);
  const ResultFile& file = history.file_of(*first);
  const Run& run = history.runs[history.run_of(*first)];
  if (!run.has_id)
    throw usage_error("{} has no column run_id, so its runs cannot be told apart", file.path);
  const bool is_wrong = std::ranges::any_of(history.rows, [&](RowIndex row) {
    return history.run_of(row) == history.run_of(*first) && history.status(row) == Status::wrong;
  });
  if (is_wrong || run.is_marked_incomplete ||
      std::ranges::count(incomplete_runs(history, messages), run.id, &IncompleteRun::run_id) > 0)
    throw usage_error("run {} is {}, so it cannot start a baseline", run.id,
                      is_wrong ? "wrong" : "incomplete");

  require_replaceable(accepted_path(file));
  replace_file(accepted_path(file), stored_name(file, run) + '\n');
  for (const ResultFile& other : history.files) {
    if (accepted_path(other) != accepted_path(file)) std::filesystem::remove(accepted_path(other));
  }
  return run;
}

std::optional<std::size_t> accepted_run(const Results& results, const std::string& side) {
  std::optional<std::size_t> accepted;
  for (const ResultFile& file : results.files) {
    std::error_code ignored;
    if (file.side != side || !std::filesystem::exists(accepted_path(file), ignored)) continue;
    const std::string text = read_text_file(accepted_path(file));
    std::string_view unread = text;
    const std::string_view name = trim(take_line(unread));
    for (const RunInFile& own : file.runs) {
      if (stored_name(file, results.runs[own.run]) == name) accepted = own.run;
    }
  }
  return accepted;
}

}  // namespace nbodymark
