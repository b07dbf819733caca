#include "nbodymark/session/result_writer.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/result_reader.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// Nothing if the file is absent or empty.
std::optional<std::string> header_line(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  std::string start(1 << 14, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  std::string_view unread = without_byte_order_mark(start);
  return start.empty() ? std::nullopt : std::optional<std::string>(take_line(unread));
}

/// Empty unless the header is some release's. Without a status, a wrong row would look right.
std::vector<std::size_t> columns_in(std::string_view line, char delimiter, ResultKind kind) {
  if (kind_of_csv(line, {}) != kind) return {};
  Cells names;
  if (!take_record(line, delimiter, names) || std::ranges::count(names, "status") == 0) return {};
  const std::span<const Column> known = format_of(kind).columns;
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const std::size_t at = std::ranges::find(known, name, &Column::name) - known.begin();
    if (at == known.size() || std::ranges::count(columns, at) > 0) return {};
    columns.push_back(at);
  }
  return columns;
}

}  // namespace

ResultWriter::ResultWriter(fs::path csv, ResultKind kind, Watchdog& watchdog)
    : watchdog_(watchdog), path_(std::move(csv)), kind_(kind) {
  AppendFile::check(path_);
  const std::string header = header_line(path_).value_or(csv_header(kind));
  columns_ = columns_in(header, ',', kind);
  if (columns_.empty()) {
    const bool is_resaved =
        !columns_in(header, ';', kind).empty() || !columns_in(header, '\t', kind).empty();
    throw usage_error(
        "{} {}; it is left as it is. Name another file with --output", path_.string(),
        is_resaved ? "was saved with another delimiter, so comma-separated rows cannot join it"
                   : fmt::format("begins with {}, which is not this program's header",
                                 quote_for_message(header)));
  }
  std::error_code ignored;
  has_record_ = !fs::is_other(path_, ignored);
  if (has_record_) AppendFile::check(run_record_path(path_));
}

void ResultWriter::begin(const RunRecord& record) {
  const std::span<const Column> known = format_of(kind_).columns;
  Cells left_out;
  for (std::size_t at = 0; at < known.size(); ++at) {
    if (std::ranges::count(columns_, at) == 0) left_out.emplace_back(known[at].name);
  }
  if (!left_out.empty()) {
    print_warning(fmt::format("{} has an earlier header, so its new rows leave out {}",
                              path_.string(), join(left_out, ", ")));
  }
  csv_.emplace(path_, csv_header(kind_));
  if (!has_record_) return;
  AppendFile records(run_record_path(path_), "");
  append_to(records, run_record_path(path_), json_line(record));
  records.close();
}

void ResultWriter::append(const std::vector<Cells>& rows) {
  std::string lines;
  for (const Cells& row : rows) {
    for (const std::size_t column : columns_) lines.append(row[column]).push_back(',');
    lines.back() = '\n';
  }
  lines.pop_back();
  append_to(csv_.value(), path_, lines);
}

void ResultWriter::finish() {
  watchdog_.alone("writing " + path_.string(), [this] { csv_.value().close(); });
}

void ResultWriter::append_to(AppendFile& file, const fs::path& path, std::string_view line) {
  watchdog_.alone("writing " + path.string(), [&] {
    file.append(line, [&](const std::function<void()>& wait) {
      watchdog_.alone("waiting for another process's lock on " + path.string(), wait);
    });
  });
}

}  // namespace nbodymark
