#include "nbodymark/schema/result_writer.hpp"

#include <algorithm>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/result_reader.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestHeaderBytes = 1 << 14;

/// That of a new file, if this one is empty.
std::string header_in(std::string_view start, const Cells& names) {
  std::string_view unread = without_byte_order_mark(start);
  return start.empty() ? join(names, ",") : std::string(take_line(unread));
}

/// The place in `own` of each of the file's columns. Empty unless the header is some release's.
/// Without a status, a wrong row would look right.
std::vector<std::size_t> columns_in(std::string_view line, char delimiter, ResultKind kind,
                                    const Cells& own) {
  if (kind_of_csv(line, {}) != kind) return {};
  Cells names;
  if (!take_record(line, delimiter, names) ||
      std::ranges::count(names, "status") < std::ranges::count(own, "status"))
    return {};
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const std::size_t at = std::ranges::find(own, lower_case(name), lower_case) - own.begin();
    // Other profiles in the file may have other parameters.
    if (at == own.size() ? kind != ResultKind::profile : std::ranges::count(columns, at) > 0)
      return {};
    columns.push_back(at);
  }
  return columns;
}

/// Gives the file a second name, which is empty where the file system has no hard links. A job of
/// an earlier release does not notice that its open file was replaced, so its rows go on arriving
/// there.
std::string link_backup(const fs::path& path) {
  const fs::path target = fs::canonical(path);
  for (int number = 1;; ++number) {
    const fs::path backup =
        fmt::format("{}.bak{}", target.string(), number == 1 ? "" : std::to_string(number));
    std::error_code error;
    fs::create_hard_link(target, backup, error);
    if (!error || is_same_file(target, backup)) return backup.filename();
    if (error != std::errc::file_exists) return "";
  }
}

}  // namespace

ResultWriter::ResultWriter(fs::path csv, ResultKind kind, Watch watch, const Cells& parameters)
    : watch_(std::move(watch)), path_(std::move(csv)), kind_(kind) {
  for (const Column& column : format_of(kind).columns) names_.emplace_back(column.name);
  names_.insert(names_.end(), parameters.begin(), parameters.end());
  SharedFile::check(path_);
  std::error_code ignored;
  is_stream_ = fs::is_other(path_, ignored);
  read_header(header_in(read_start(path_, kLongestHeaderBytes), names_));
  if (!missing_.empty()) require_replaceable(path_);
  if (!is_stream_) SharedFile::check(run_record_path(path_));
}

void ResultWriter::read_header(std::string header) {
  header_ = std::move(header);
  columns_ = columns_in(header_, ',', kind_, names_);
  missing_.clear();
  for (std::size_t at = 0; at < names_.size(); ++at) {
    if (std::ranges::count(columns_, at) == 0) missing_.push_back(names_[at]);
  }
  if (!columns_.empty()) return;
  const bool is_resaved = !columns_in(header_, ';', kind_, names_).empty() ||
                          !columns_in(header_, '\t', kind_, names_).empty();
  throw usage_error(
      "{} {}; it is left as it is. Name another file with --output", path_.string(),
      is_resaved
          ? "was saved with another delimiter, so comma-separated rows cannot be appended to it"
          : fmt::format("begins with {}, which is not this program's header",
                        quote_for_message(header_)));
}

void ResultWriter::watched(const std::string& activity, const SharedFile::Action& work) const {
  watch_ ? watch_(activity, work) : work();
}

SharedFile ResultWriter::open(const fs::path& path) const {
  return SharedFile(path, [this, path](const SharedFile::Action& wait) {
    watched("waiting for another process's lock on " + path.string(), wait);
  });
}

void ResultWriter::with_current_columns(const SharedFile::Action& work) {
  watched("writing " + path_.string(), [&] {
    SharedFile& csv = csv_ ? *csv_ : csv_.emplace(open(path_));
    for (bool is_done = false; !is_done;) {
      csv.with_lock([&] {
        const std::string header = header_in(csv.read(0, kLongestHeaderBytes), names_);
        if (header != header_) read_header(header);
        is_done = missing_.empty();
        is_done ? work() : add_missing_columns();
      });
    }
  });
}

void ResultWriter::add_missing_columns() {
  const std::string text = with_columns_added(csv_.value().read(), path_.string(), kind_, missing_);
  if (kind_ == ResultKind::profile) return csv_.value().replace(text);  // a new parameter
  const std::string backup = link_backup(path_);
  csv_.value().replace(text);
  print_note(fmt::format("{} had an earlier header, and has gained {}{}", path_.string(),
                         join(missing_, ", "),
                         backup.empty() ? "" : ". The file as it was is kept in " + backup));
}

void ResultWriter::begin(const RunRecord& record) {
  planned_rows_ = record.planned_rows.value_or(0);
  with_current_columns([] {});
  if (is_stream_) return;
  watched("writing " + run_record_path(path_).string(), [&] {
    SharedFile records = open(run_record_path(path_));
    records.with_lock([&] { records.append(json_line(record)); });
    records.close();
  });
}

std::string ResultWriter::line_of(const Cells& row) const {
  std::string line;
  for (const std::size_t column : columns_)
    line.append(column < row.size() ? row[column] : "").push_back(',');
  line.back() = '\n';
  return line;
}

void ResultWriter::append(std::vector<Cells> rows) {
  with_current_columns([&] {
    const bool is_empty = is_stream_ ? written_rows_ == 0 : csv_.value().read(0, 1).empty();
    std::string lines = is_empty ? header_ + '\n' : "";
    for (Cells& row : rows) {
      // A pipe's last row cannot be changed later, so there the plan has to stand for the mark.
      const std::uint64_t fewest = ++written_rows_ + (is_stream_ ? 0 : 1);
      if (planned_rows_)
        row[column_index(kind_, "run_rows")] = text_of(std::max(*planned_rows_, fewest));
      lines += line_of(row);
    }
    lines.pop_back();
    last_row_end_ = csv_.value().append(lines);
  });
  last_row_ = std::move(rows.back());
}

std::size_t ResultWriter::correct(std::string_view column, const NewCell& new_cell) {
  std::size_t changed = 0;
  if (is_stream_) return changed;
  with_current_columns([&] {
    const std::string text = with_cells_changed(csv_.value().read(), path_.string(), kind_, column,
                                                [&](ResultReader& row) {
                                                  auto cell = new_cell(row);
                                                  changed += cell ? 1 : 0;
                                                  return cell;
                                                });
    if (changed > 0) csv_.value().replace(text);
  });
  return changed;
}

void ResultWriter::mark_complete() {
  if (is_stream_ || last_row_.empty() || written_rows_ < planned_rows_) return;
  Cells row = std::exchange(last_row_, {});
  std::string& cell = row[column_index(kind_, "run_rows")];
  const std::string pending = cell;
  bool is_marked = false;
  with_current_columns([&] {
    const std::string line = line_of(row);
    const std::uint64_t offset = last_row_end_ - line.size();
    is_marked = csv_.value().read(offset, line.size()) == line;
    cell = fmt::format("{:0{}}", written_rows_, pending.size());  // 09 fits where 10 stood
    if (is_marked) csv_.value().overwrite(offset, line_of(row));
  });
  if (is_marked) return;
  const auto in_last_row = [&](ResultReader& rows) -> std::optional<std::string> {
    const bool is_last =
        rows.text(rows.column("run_rows").value()) == pending &&
        rows.text(rows.column("run_id").value()) == row[column_index(kind_, "run_id")];
    return is_last ? std::optional(text_of(written_rows_)) : std::nullopt;
  };
  if (correct("run_rows", in_last_row) == 0) {
    throw run_error("{} no longer has this run's rows; was it moved or deleted during the run?",
                    path_.string());
  }
}

void ResultWriter::close() {
  watched("writing " + path_.string(), [this] { csv_.value().close(); });
}

}  // namespace nbodymark
