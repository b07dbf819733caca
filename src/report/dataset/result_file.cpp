#include "nbodymark/report/result_file.hpp"

#include <algorithm>
#include <filesystem>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/report/import/log_output.hpp"
#include "src/report/import/log_reader.hpp"

namespace nbodymark {
namespace {

/// NumPy's savetxt and gnuplot keep the header in a comment. Removes that comment's mark, if its
/// names are those of a table and as many as the cells below.
void uncomment_header(std::string& text, const Cells& other_columns) {
  constexpr std::string_view kMarks = "#%! \t";
  constexpr std::size_t kMostBytesAboveRows = 1 << 16;
  std::vector<std::string_view> comments;
  std::string_view unread = std::string_view(text).substr(0, kMostBytesAboveRows);
  std::string_view line;
  for (line = take_line(unread); !unread.empty(); line = take_line(unread)) {
    const Cells cells = split_names(line);
    if (line.starts_with("\"#")) line.remove_prefix(1);  // a spreadsheet has quoted the cell
    if (trim(line).find_first_of(kMarks) == 0) {
      comments.push_back(line);
    } else if (std::ranges::any_of(
                   cells, [](const auto& cell) { return parse_number(cell).has_value(); })) {
      break;
    } else if (kind_of_csv(line, other_columns)) {
      return;
    }
  }
  std::ranges::reverse(comments);
  for (const std::string_view comment : comments) {
    const auto begin = comment.find_first_not_of(kMarks, comment.find(':') + 1);
    const std::size_t at = comment.data() - text.data();
    const std::string names = (at > 0 && text[at - 1] == '"' ? "\"" : "") +
                              std::string(comment.substr(std::min(begin, comment.size())));
    // IMB's headings are not that: "#bytes #repetitions".
    if (names.find('#') != std::string::npos || !kind_of_csv(names, other_columns) ||
        split_names(names).size() != split_names(line).size())
      continue;
    text.erase(at, begin);
    return;
  }
}

constexpr std::array kHealthFiles{"compute.csv", "probes.csv", "links.csv"};

}  // namespace

void Selection::keep_pipes() {
  for (const std::string& path : files) {
    std::error_code ignored;
    if (path == "-" || !std::filesystem::is_regular_file(path, ignored))
      piped.emplace(path, read_selected_file(path, *this));
  }
}

std::string read_selected_file(const std::string& path, const Selection& selection) {
  if (selection.piped.contains(path)) return selection.piped.at(path);
  return read_text_file(path == "-" ? "/dev/stdin" : path);
}

bool is_health_file(const std::string& path) {
  return std::ranges::count(kHealthFiles, std::filesystem::path(path).filename().string()) > 0;
}

Cells files_named_by(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return {path};
  Cells files;
  for (const char* name : kHealthFiles) {
    // A CSV that is gone from beside its records is an error, and not a check that passed.
    const fs::path csv = fs::path(path) / name;
    if (fs::exists(csv, ignored) || fs::exists(run_record_path(csv), ignored)) files.push_back(csv);
  }
  if (!files.empty()) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
    const fs::path& file = entry.path();
    if (lower_case(file.extension().string()) == ".csv") files.push_back(file);
  }
  if (files.empty()) throw usage_error("{} is a folder without a CSV", path);
  std::ranges::sort(files);
  return files;
}

ResultFile::ResultFile(const std::string& path, const Selection& selection,
                       const Cells& other_columns) {
  std::string text = read_selected_file(path, selection);
  if (!other_columns.empty()) uncomment_header(text, other_columns);
  const auto ranks =
      selection.ranks.contains(path) ? std::optional(selection.ranks.at(path)) : std::nullopt;
  const auto kind = kind_of_csv(text, other_columns);
  if (!kind) {
    const ImportedLog log = import_log(text, path, selection.operation, ranks);
    text = csv_header(ResultKind::collective) + '\n' + log.rows;
    is_known = !log.rows.empty();
    has_unfinished_run = log.has_unfinished_run;
  }
  rows.emplace(std::move(text), path, kind.value_or(ResultKind::collective), other_columns);
  rows->assume("operation", operation_name(selection.operation));
  rows->assume("ranks", cell_of(ranks));
}

void warn_of_no_results(const std::string& path) {
  print_warning(path + " holds no results of nbodymark, IMB, nccl-tests or OSU");
}

}  // namespace nbodymark
