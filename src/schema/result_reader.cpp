#include "nbodymark/schema/result_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/profile_row.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

std::optional<ResultKind> kind_of_header(const Cells& names, const Cells& other_columns) {
  const auto has = [&](std::string_view name) {
    return std::ranges::count(names, name, lower_case) > 0;
  };
  if (has("application") && has("runtime") && has("mpi_seconds")) return ResultKind::profile;
  if (has("function") && has("run_id") && has("remote_calls")) return ResultKind::calls;
  if (has("backend") && has("n") && (has("interactions_per_second") || has("seconds_per_step")))
    return ResultKind::nbody;
  if (has("operation") && has("bytes") && has("t_avg_us")) return ResultKind::collective;
  if (has("check") && has("host") && has("triad_gbs")) return ResultKind::probe;
  const auto has_other = [&](const std::string& name) { return has(lower_case(name)); };
  if (std::ranges::count_if(other_columns, has_other) > 0 && names.size() > other_columns.size() &&
      !names.front().starts_with('#'))
    return ResultKind::other;
  return std::nullopt;
}

/// "1.000" may be a thousand, and "1.37E+11" has lost its last digits.
bool is_doubtful_whole(std::string_view cell, double value) {
  const auto mark = cell.find_first_of(".,");
  const auto exponent = cell.find_first_of("eE");
  if (value != std::floor(value)) return true;
  if (exponent == std::string_view::npos)
    return mark != std::string_view::npos && cell.size() - mark == 4 && value != 0;
  return value >= std::pow(10, std::count_if(cell.begin(), cell.begin() + exponent,
                                             [](char c) { return c >= '0' && c <= '9'; }));
}

/// Empties each line with zero bytes, but for a row of ours that begins right after them.
std::string_view remove_zero_bytes(std::string& text, const std::string& name, ResultKind kind,
                                   Messages& messages, std::size_t line = 1) {
  for (std::size_t done = 0, zero = text.find('\0'); zero != std::string::npos;
       zero = text.find('\0', done)) {
    const std::size_t begin = text.rfind('\n', zero) + 1;
    const std::size_t end = std::min(text.find('\n', zero), text.size());
    const std::size_t after = text.rfind('\0', end) + 1;
    // The zeros may end within a row's first cell.
    const std::size_t comma = text.find(',', after);
    const bool keeps_rest =
        kind != ResultKind::other && comma < end &&
        text.find('\n' + text.substr(after, comma + 1 - after)) != std::string::npos;
    line += std::ranges::count(std::string_view(text).substr(done, begin - done), '\n');
    messages.warn(
        "{}:{}: skipped zero bytes (NULs), which a crash can leave; rows may be lost here", name,
        line);
    text.erase(begin, (keeps_rest ? after : end) - begin);
    done = begin;
  }
  return text;
}

}  // namespace

std::optional<ResultKind> kind_of_csv(std::string_view text, const Cells& other_columns) {
  constexpr int kMostLinesAboveHeader = 100;
  std::optional<ResultKind> kind;
  for (int line = 0; line < kMostLinesAboveHeader && !text.empty(); ++line) {
    const auto own = kind_of_header(split_names(take_line(text).substr(0, 1 << 16)), other_columns);
    if (own) kind = own;
    if (own && own != ResultKind::other) break;
  }
  return kind;
}

ResultReader::ResultReader(std::string text, const std::string& name, ResultKind kind,
                           Messages& messages, const Cells& other_columns, TextFile* rest)
    : text_(std::move(text)),
      name_(name),
      rest_(rest),
      kind_(kind),
      messages_(messages),
      table_(remove_zero_bytes(text_, name, kind, messages), name,
             [kind, other_columns](const Cells& names) {
               return kind_of_header(names, other_columns) == kind;
             }) {
  const bool is_ours = kind != ResultKind::other;
  for (const std::string& heading : table_.header()) {
    if (!heading.empty() && column(heading)) {
      throw table_.error_at(table_.header_line(),
                            fmt::format("two columns are named {}; rename one", heading));
    }
    const bool is_users =
        !is_ours || (kind == ResultKind::profile && is_profile_parameter(heading));
    fields_.push_back({lower_case(heading), is_users ? nullptr : find_column(heading)});
  }
  if (is_ours) status_ = column("status");
  for (const Column& derived : format_of(is_ours ? kind : ResultKind::nbody).derived) {
    Field field{std::string(derived.name), &derived};
    for (const std::string_view input : derived.inputs) {
      if (!input.empty()) field.inputs.push_back(column(input).value_or(SIZE_MAX));
    }
    if (std::ranges::max(field.inputs) != SIZE_MAX && !column(field.name)) fields_.push_back(field);
  }
}

std::optional<std::size_t> ResultReader::column(std::string_view name) const {
  const auto found = std::ranges::find(fields_, lower_case(name), &Field::name);
  return found == fields_.end() ? std::nullopt
                                : std::optional<std::size_t>(found - fields_.begin());
}

Cells ResultReader::column_names() const {
  Cells names;
  for (const Field& field : fields_) names.push_back(field.name);
  return names;
}

bool ResultReader::next() {
  const auto warn = [this](std::size_t line) {
    messages_.warn("{}",
                   table_.error_at(line, "this row is incomplete, and does not count").what());
  };
  while (!table_.next(warn)) {
    if (rest_ == nullptr) return false;
    rest_->read_block(text_);
    if (text_.empty()) return false;
    table_.resume(remove_zero_bytes(text_, name_, kind_, messages_, table_.next_line()));
  }
  return true;
}

std::optional<double> ResultReader::number(std::size_t column) {
  if (column < table_.width())
    return table_.cell(column).empty() ? std::nullopt : std::optional(table_.number(column));
  std::array<double, 3> inputs{};
  for (std::size_t at = 0; at < fields_[column].inputs.size(); ++at) {
    inputs[at] = number(fields_[column].inputs[at]).value_or(0);
    if (inputs[at] <= 0) return std::nullopt;
  }
  return fields_[column].column->derive(inputs);
}

std::string ResultReader::canonical(std::size_t column) {
  if (column >= table_.width()) return number_cell(number(column));
  const Field& field = fields_[column];
  const std::string_view cell = text(column);
  if (cell.empty() || field.column == nullptr) return std::string(cell);
  if (field.name == "options") return CaseOptions(cell).text();
  if (field.column->type == CellType::text) return std::string(cell);
  const double value = table_.number(column);
  if (field.column->type == CellType::real) return number_cell(value);
  if (is_doubtful_whole(cell, value)) {
    throw error(
        fmt::format("{} is {}, which a spreadsheet may have rounded or given a thousands "
                    "separator; save it as plain digits",
                    table_.header()[column], quote_for_message(cell)));
  }
  return fmt::format("{:.0f}", value);
}

Status ResultReader::status() const {
  if (!status_ || text(*status_) == "ok") return Status::ok;
  const std::string status = lower_case(text(*status_));
  const auto* known = std::ranges::find(kStatuses, status, &Named<Status>::name);
  if (known != kStatuses.end()) return known->id;
  throw error(
      fmt::format("the status {} is not one that nbodymark writes", quote_for_message(status)));
}

}  // namespace nbodymark
