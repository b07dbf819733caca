#include "src/report/import/latency_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {
namespace {

std::size_t decimals_of(std::string_view word) {
  const auto point = word.find('.');
  return point == std::string_view::npos ? 0 : word.size() - point - 1;
}

/// False if the word is not what that column holds.
bool store(Field column, std::string_view word, CollectiveRow& row) {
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
    case Field::defects:
      row.status = real == 0.0 ? "ok" : "wrong";
      return true;
    case Field::validation:
      row.status = word == "Pass" ? "ok" : "wrong";
      return word == "Pass" || word == "Fail";
    case Field::group:
      row.options = fmt::format("group={}", word);
      return whole_number(word).has_value();
    case Field::other:
      return true;
  }
  return false;
}

std::string_view failure_in(const LogLine& line) {
  if (line.has("time-out")) return "timeout";
  if (line.has("out-of-mem")) return "out-of-memory";
  return line.has("int-overflow") ? "skipped" : "";
}

}  // namespace

std::vector<Field> imb_columns(const LogLine& headings) {
  static const std::map<std::string_view, Field> known{
      {"#bytes", Field::bytes},         {"#repetitions", Field::iterations},
      {"t_min[usec]", Field::least_us}, {"t_max[usec]", Field::most_us},
      {"t_avg[usec]", Field::mean_us},  {"t[usec]", Field::mean_us},
      {"defects", Field::defects},      {"Group", Field::group}};
  std::vector<Field> columns;
  for (const std::string_view word : headings.words)
    columns.push_back(known.contains(word) ? known.at(word) : Field::other);
  return columns;
}

/// A heading is several words, of which the first tells which it is.
std::vector<Field> osu_columns(const LogLine& headings) {
  static const std::map<std::string_view, Field> known{{"Size", Field::bytes},
                                                       {"#Size", Field::bytes},
                                                       {"Avg", Field::mean_us},
                                                       {"Min", Field::least_us},
                                                       {"Max", Field::most_us},
                                                       {"Iterations", Field::iterations},
                                                       {"Validation", Field::validation},
                                                       {"Tail", Field::other}};
  if (!headings.has("Latency")) return {Field::other};
  std::vector<Field> columns;
  for (const std::string_view word : headings.words) {
    if (known.contains(word)) columns.push_back(known.at(word));
    if (word.starts_with("Latency") && columns == std::vector{Field::bytes})
      columns.push_back(Field::mean_us);
  }
  return columns.empty() ? std::vector{Field::other} : columns;
}

std::vector<Field> imb_columns_by_shape(const LogLine& row) {
  const auto& words = row.words;
  if (words.size() < 4 || words.size() > 6 || !whole_number(words[0]) || !whole_number(words[1]) ||
      !std::all_of(words.begin() + 2, words.end(), [](std::string_view word) {
        return decimals_of(word) == 2 && parse_number(word);
      })) {
    return {};
  }
  const auto real = [&](std::size_t at) { return parse_number(words[at]).value(); };
  if (words.size() == 4) {
    // PingPong, whose megabyte was 2^20 bytes at first.
    if (std::abs(real(2) * real(3) - 0.977 * real(0)) >
        0.025 * real(0) + 0.006 * (real(2) + real(3)))
      return {};
    return {Field::bytes, Field::iterations, Field::mean_us, Field::other};
  }
  if (real(2) > real(4) || real(4) > real(3)) return {};
  std::vector columns{Field::bytes, Field::iterations, Field::least_us, Field::most_us,
                      Field::mean_us};
  columns.resize(words.size(), Field::other);
  return columns;
}

bool LatencyTable::take_row(const LogLine& text, LogOutput& output) {
  if (std::ranges::count(columns, Field::mean_us) == 0) return true;  // finish() reports the table
  CollectiveRow row = common;
  row.bytes = 0;
  row.status = failure_in(text);
  if (!row.status.empty()) {
    if (columns.front() == Field::bytes) row.bytes = whole_number(text.words.front());
    rows.push_back(std::move(row));
    return true;
  }
  row.status = "unchecked";
  bool whole = text.words.size() == columns.size() &&
               !(text.ends_file_abruptly && decimals_of(text.words.back()) < last_decimals);
  for (std::size_t at = 0; whole && at < columns.size(); ++at)
    whole = store(columns[at], text.words[at], row);
  if (whole) {
    last_decimals = decimals_of(text.words.back());
    rows.push_back(std::move(row));
  } else if (text.all_numbers() ||
             (text.words.size() > 1 && parse_number(text.words[1].substr(0, 1)))) {
    output.warn(text.number, "skipped a row that is cut short or garbled");
  } else {
    return false;
  }
  return true;
}

void LatencyTable::finish(LogOutput& output, std::size_t run_line) {
  if (rows.empty()) {
    const bool timed = columns.empty() || std::ranges::count(columns, Field::mean_us) > 0;
    output.warn(line, timed ? "this table has no rows"
                            : "skipped this table, which has no column of times per call");
    return;
  }
  const std::string name =
      common.operation.empty() ? output.operation_for_nameless(line, "") : common.operation;
  const Operation* operation = find_operation(name);
  const bool reduces = name.find("reduce") != std::string::npos;
  const bool rooted = operation != nullptr && operation->rooted;
  if (!rooted) std::erase(options, "root_shift");
  for (CollectiveRow& row : rows) {
    row.operation = name;
    row.options = std::string(trim(join(options, " ") + ' ' + row.options));
    row.type = name.empty() || name == "barrier" ? "" : (reduces ? reduced_type : moved_type);
    row.redop = !reduces ? "" : (row.redop.empty() ? "sum" : row.redop);
    row.root = rooted ? std::optional(row.root.value_or(0)) : std::nullopt;
    if (name == "pingpong") row.ranks = row.ranks.value_or(2);
    if (operation == nullptr || !row.bytes) continue;

    if (scatters_the_total && name == "reduce_scatter") {
      row.total_bytes = std::exchange(row.bytes, std::nullopt);
      if (row.ranks > 0) row.bytes = row.total_bytes.value() / *row.ranks;
    } else if (row.ranks || operation->total_blocks(2) == 1) {
      row.total_bytes = *row.bytes * operation->total_blocks(row.ranks.value_or(1));
    }
    if (!row.total_bytes || !(row.t_avg_us > 0.0)) continue;
    const Bandwidth rate = bandwidth_of(*operation, row.ranks.value_or(2),
                                        static_cast<double>(*row.total_bytes), *row.t_avg_us);
    row.algbw_gbs = rate.algorithm_gbs;
    if (row.ranks > 0 || operation->bus_factor(2) == operation->bus_factor(4))
      row.busbw_gbs = rate.bus_gbs;
  }
  output.add_table(rows, run_line);
}

}  // namespace nbodymark
