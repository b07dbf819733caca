#include "nbodymark/results/load.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "nbodymark/table/text_file.hpp"
#include "src/results/completeness.hpp"
#include "src/results/import/log_reader.hpp"
#include "src/results/import/mummi.hpp"

namespace nbodymark {
namespace {

constexpr std::array kHealthFiles{"compute.csv", "probes.csv", "links.csv"};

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

void read_file(const std::string& path, const Selection& selection, Results& results,
               Messages& messages) {
  TextFile source(path == "-" ? "/dev/stdin" : path);
  std::string text;
  source.read_block(text);
  if (!kind_of_csv(text, {})) source.append_rest(text);
  if (selection.foreign_columns && read_mummi_page(text, path, results)) return;
  const Cells foreign_columns = selection.foreign_columns.value_or(Cells());
  if (!foreign_columns.empty()) uncomment_header(text, foreign_columns);
  const auto ranks =
      selection.ranks.contains(path) ? std::optional(selection.ranks.at(path)) : std::nullopt;
  const auto kind = kind_of_csv(text, foreign_columns);
  if (kind == ResultKind::calls)
    throw usage_error("{} holds the calls of a profile. Name the profile's own CSV", path);
  ResultFile& file = results.begin_file(path, kind.value_or(ResultKind::collective));
  if (kind) {
    ResultReader csv(std::move(text), path, *kind, messages, foreign_columns, &source);
    results.append(csv,
                   {{"operation", operation_name(selection.operation)}, {"ranks", text_of(ranks)}});
    return;
  }
  file.is_log = true;
  LogOutput output(path, selection.operation, ranks, messages,
                   [&](const CollectiveRow& row) { results.append(row); });
  read_log(text, output);
  file.is_incomplete = output.has_incomplete_run;
}

/// Leaves only the repeats that must be left out.
void settle_repeats(std::vector<Repeat>& repeats, const ResultFile& file, bool keeps_copy,
                    Messages& messages) {
  const std::string& path = file.path;
  if (file.has_nothing_new && keeps_copy) {
    messages.warn("{} contains no new results. Did the benchmark run?", path);
    std::ranges::replace(repeats, Repeat::of_earlier_file, Repeat::none);
  }
  if (const auto twice = std::ranges::count(repeats, Repeat::of_this_file); twice > 0)
    messages.warn("{} has {} twice; the duplicates are ignored", path, counted(twice, "row"));
  if (const auto shared = std::ranges::count(repeats, Repeat::of_earlier_file); shared > 0) {
    messages.warn("{} shares {} with an earlier file, so the duplicates are ignored", path,
                  counted(shared, "row"));
  }
}

/// Beside a run of ours, a file in the 11-column layout is a reference. So a filter on a setting
/// that it does not record picks among our rows only.
void keep_references(Results& results, Messages& messages) {
  const auto is_ours = [](const ResultFile& file) {
    return file.kind == ResultKind::nbody && !file.has_short_layout();
  };
  if (std::ranges::none_of(results.files, is_ours)) return;
  for (const ResultFile& file : results.files) {
    if (!file.has_short_layout()) continue;
    Filter known = results.where;
    const auto skipped = std::erase_if(known, [&](const ColumnFilter& filter) {
      const std::string name = lower_case(filter.column);
      return is_among(name, "mpi_ranks cpu_threads") || (name != "file" && !file.has_column(name));
    });
    if (skipped == 0) continue;
    messages.note(
        "{} does not say which settings each case used, so --where on those keeps all its rows",
        file.path);
    const RowFilter filter(results, known);
    std::erase_if(results.selected, [&](RowIndex row) { return &results.file_of(row) == &file; });
    std::ranges::copy_if(results.rows, std::back_inserter(results.selected), [&](RowIndex row) {
      return &results.file_of(row) == &file && filter.passes(row);
    });
    std::ranges::sort(results.selected);
  }
}

}  // namespace

bool is_health_file(const std::string& path) {
  return std::ranges::count(kHealthFiles, std::filesystem::path(path).filename().string()) > 0;
}

void Selection::add(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  Cells named = is_folder ? Cells() : Cells{path};
  Cells recorded;
  for (const char* name : kHealthFiles) {
    Messages said_later;
    const auto records = read_run_records(run_record_path(fs::path(path) / name), said_later);
    if (!records.empty()) std::ranges::copy(records.back().files, std::back_inserter(recorded));
  }
  for (const char* name : kHealthFiles) {
    // A CSV that is gone, although a record tells of it, is an error, and not a check that passed.
    const fs::path csv = fs::path(path) / name;
    if (fs::exists(csv, ignored) || fs::exists(run_record_path(csv), ignored) ||
        std::ranges::count(recorded, name) > 0)
      named.push_back(csv);
  }
  if (named.empty()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
      if (lower_case(entry.path().extension().string()) == ".csv") named.push_back(entry.path());
    }
    std::ranges::sort(named);
  }
  if (named.empty())
    throw usage_error("{} is a folder without a CSV file; name a folder of results, or a file",
                      path);
  for (const std::string& file : named) {
    if (file.ends_with(".calls.csv")) continue;  // it is read with its profile
    if (std::ranges::count(files, file) > 0)
      throw usage_error("{} is named twice, so its rows would count twice; name it once", file);
    files.push_back(file);
    if (is_folder) folders[file] = path;
  }
}

Results load(const Selection& selection, WantedColumns wanted, Messages& messages) {
  wanted.add(selection.where);
  for (const std::string& path : selection.files) {
    if (!is_health_file(path)) continue;
    Messages said_later;
    for (const RunRecord& record : read_run_records(find_run_records(path), said_later))
      wanted.add(recorded_limits(record));
  }
  Results results(wanted);
  Cells paths = selection.files;
  std::stable_partition(paths.begin(), paths.end(), [&](const std::string& path) {
    return selection.side_of(path) == selection.base_side;
  });
  RepeatFinder finder;
  std::set<std::string> sides;
  for (const std::string& path : paths) {
    const auto rows_before = std::ssize(results.rows);
    read_file(path, selection, results, messages);
    ResultFile& file = results.files.back();
    file.side = selection.side_of(path);
    if (file.kind == ResultKind::other) continue;
    results.separate_imported_runs();
    if (selection.keeps_files_apart && selection.base_side.empty()) finder = {};
    std::vector<Repeat> repeats =
        finder.add_file(results, RowSpan(results.rows).subspan(rows_before));
    if (selection.is_for_gate && file.side != selection.base_side &&
        repeats_earlier_values(results))
      std::ranges::fill(repeats, Repeat::of_earlier_file);
    file.has_nothing_new = !repeats.empty() && std::ranges::count(repeats, Repeat::none) == 0;
    const bool begins_side = selection.keeps_files_apart && sides.insert(file.side).second;
    settle_repeats(repeats, file, begins_side && !selection.is_for_gate, messages);
    results.rows.erase(
        std::remove_if(results.rows.begin() + rows_before, results.rows.end(),
                       [&](RowIndex row) { return repeats[row - file.begin] != Repeat::none; }),
        results.rows.end());
    // A CSV that has lost even its header looks like an empty log.
    const bool has_records = file.is_log ? file.empty() : file.has_column("run_id");
    if (file.is_log && file.empty() && !std::filesystem::exists(find_run_records(path)))
      file.is_incomplete = true;
    add_runs(
        results,
        has_records ? read_run_records(find_run_records(path), messages) : std::vector<RunRecord>(),
        repeats, !selection.base_side.empty());
  }
  results.fill_programs();
  results.where = selection.where;
  results.selected = RowFilter(results, results.where).passing(results.rows);
  if (selection.keeps_files_apart && !selection.is_for_gate && !results.selected.empty())
    keep_references(results, messages);
  return results;
}

}  // namespace nbodymark
