// Reads the rows of a table of IMB or OSU.

#include "src/results/import/latency_table.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {
namespace {

/// False if the word is not what that column holds.
bool store(Field column, std::string_view word, LatencyTable::Row& row) {
  const auto real = parse_number(word);
  switch (column) {
    case Field::bytes:
      return (row.bytes = whole_number(word)).has_value();
    case Field::iterations:
      return (row.iterations = whole_number(word)).has_value();
    case Field::least_us:
      return (row.t_min_us = real) >= 0.0;
    case Field::most_us:
      return (row.t_max_us = real) >= 0.0;
    case Field::mean_us:
      return (row.t_avg_us = real) >= 0.0;
    case Field::p50_us:
      return (row.p50_us = real) >= 0.0;
    case Field::p99_us:
      return (row.p99_us = real) >= 0.0;
    case Field::megabytes_per_second:
      return (row.megabytes_per_second = real) >= 0.0;
    case Field::messages_per_second:
      return (row.messages_per_second = real) >= 0.0;
    case Field::overlap_percent:
      row.overlap_percent = real;  // nan where a time was 0
      return true;
    case Field::defects:
      row.status = ok_if(real == 0.0);
      return true;
    case Field::validation:
      if (word != "skipped") row.status = ok_if(is_among(word, "Pass passed"));
      return is_among(word, "Pass Fail passed failed skipped");
    case Field::group:
      return (row.group = whole_number(word)).has_value();
    case Field::other:
      return true;
  }
  return false;
}

Status status_in(const LogLine& line) {
  if (line.has("time-out")) return Status::timeout;
  if (line.has("out-of-mem")) return Status::out_of_memory;
  return line.has("int-overflow") ? Status::skipped : Status::unchecked;
}

/// The rates, which have more digits, come in a second matrix and join the rows of the first.
bool store_by_window(const LogLine& line, const LatencyTable::Row& blank, LatencyTable& table) {
  if (line.words.size() != table.windows.size() + 1) return false;
  const Field metric = table.columns.back();
  std::vector cells(table.windows.size(), blank);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (!store(Field::bytes, line.words[0], cells[at]) ||
        !store(metric, line.words[at + 1], cells[at]))
      return false;
  }
  for (std::size_t at = 0; at < cells.size(); ++at) {
    cells[at].window = table.windows[at];
    const auto first = std::ranges::find_if(table.rows, [&](const LatencyTable::Row& row) {
      return row.bytes == cells[at].bytes && row.window == cells[at].window;
    });
    if (first != table.rows.end() && metric == Field::messages_per_second) {
      first->messages_per_second = cells[at].messages_per_second;
    } else {
      table.rows.push_back(std::move(cells[at]));
    }
  }
  return true;
}

bool store_by_column(const LogLine& line, LatencyTable::Row row, LatencyTable& table) {
  if (line.words.size() != table.columns.size()) return false;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    if (!store(table.columns[at], line.words[at], row)) return false;
  }
  table.rows.push_back(std::move(row));
  return true;
}

/// Whether the line begins with the size that follows the table's last, or with what a file's end
/// has left of it. Both tools double their sizes by default.
bool begins_next_size(const LogLine& line, const LatencyTable& table) {
  if (table.rows.empty()) return true;
  if (table.columns.front() != Field::bytes) return false;
  const std::uint64_t last = table.rows.back().bytes.value_or(0);
  if (last == 0) return whole_number(line.words.front()) <= 64U;
  const std::string next = std::to_string(2 * last);
  return line.ends_file_abruptly ? next.starts_with(line.words.front())
                                 : next == line.words.front();
}

}  // namespace

std::size_t decimals_of(std::string_view number) {
  const auto point = number.find('.');
  return point == std::string_view::npos ? 0 : number.size() - point - 1;
}

bool LatencyTable::is_timed() const {
  return std::ranges::any_of(columns, [](Field column) {
    return column == Field::mean_us || column == Field::megabytes_per_second ||
           column == Field::messages_per_second;
  });
}

bool LatencyTable::starts_again(const LogLine& text) const {
  return !rows.empty() && columns.front() == Field::bytes && text.words.size() == columns.size() &&
         whole_number(text.words.front()).value_or(UINT64_MAX) <= rows.back().bytes &&
         decimals_of(text.words.back()) == last_decimals;
}

bool LatencyTable::take_row(const LogLine& text, LogOutput& output) {
  if (!is_timed()) return true;  // finish() reports the table
  Row row{common};
  row.bytes = 0;
  row.status = status_in(text);
  if (has_failed(row.status)) {
    if (std::ranges::count(columns, Field::bytes) > 0) row.bytes = whole_number(text.words.front());
    rows.push_back(std::move(row));
    return true;
  }
  // Where the file just stops, only the decimals show that the last number is whole.
  const bool may_be_torn =
      text.ends_file_abruptly && decimals_of(text.words.back()) < last_decimals;
  // OSU pads its sizes, so a bare number on a whole line is some other program's.
  const bool is_bare = text.raw == text.words.front() && !text.ends_file_abruptly;
  const bool is_next =
      begins_next_size(text, *this) &&
      (rows.empty() ||
       (!is_bare && (output.line_above.empty() || text.words.size() != columns.size())));
  // A later command's output may look like a row, but it lacks the decimals.
  const bool has_decimals = columns.front() == Field::bytes
                                ? text.raw.find('.') != std::string_view::npos
                                : decimals_of(text.words.back()) == last_decimals;
  const bool is_torn_row = may_be_torn && text.words.size() > 1;
  if (!is_next && !is_torn_row &&
      (text.words.size() < std::min<std::size_t>(2, columns.size()) ||
       (last_decimals > 0 && !has_decimals)))
    return false;
  const bool is_no_number =
      text.words.size() > 1 && is_among(lower_case(text.words[1]), "nan -nan inf -inf");
  if (!may_be_torn &&
      (windows.empty() ? store_by_column(text, row, *this) : store_by_window(text, row, *this))) {
    last_decimals = decimals_of(text.words.back());
    ends_torn = false;
  } else if ((is_next && !rows.empty() && text.raw.find("   ") != std::string_view::npos) ||
             text.all_numbers() || is_no_number ||
             (text.words.size() > 1 && parse_number(text.words[1].substr(0, 1)))) {
    output.warn(text.number, "skipped a row that is truncated or garbled");
    ends_torn = ends_torn || is_next || is_torn_row;
  } else {
    return false;
  }
  return true;
}

}  // namespace nbodymark
