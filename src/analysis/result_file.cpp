#include "nbodymark/analysis/result_file.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/analysis/log_reader.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/analysis/log_output.hpp"

namespace nbodymark {
namespace {

std::optional<ResultKind> kind_of_header(const Cells& names, const Cells& other_columns) {
  const auto has = [&](std::string_view name) {
    return std::ranges::count(names, name, lower_case) > 0;
  };
  if (has("backend") && has("n") && (has("interactions_per_second") || has("seconds_per_step")))
    return ResultKind::nbody;
  if (has("operation") && has("bytes") && has("t_avg_us")) return ResultKind::collective;
  const auto has_other = [&](const std::string& name) { return has(lower_case(name)); };
  if (std::ranges::count_if(other_columns, has_other) > 0 && names.size() > other_columns.size() &&
      !names.front().starts_with('#'))
    return ResultKind::other;
  return std::nullopt;
}

std::optional<ResultKind> kind_of_csv(std::string_view text, const Cells& other_columns) {
  constexpr int kMostLinesAboveHeader = 100;
  for (int line = 0; line < kMostLinesAboveHeader && !text.empty(); ++line) {
    if (const auto kind =
            kind_of_header(split_names(take_line(text).substr(0, 1 << 16)), other_columns))
      return kind;
  }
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

}  // namespace

bool is_wanted(const std::string& cell, const Cells& values) {
  const auto number = parse_number(cell);
  return std::ranges::any_of(values, [&](const std::string& value) {
    if (!number || value.find_first_of("0123456789") != 0)
      return lower_case(cell) == lower_case(value);
    const bool is_size =
        value.find_first_not_of("0123456789.KMGkmgiB") == std::string::npos && !parse_number(value);
    return number ==
           (is_size ? static_cast<double>(parse_size(value, "--where")) : parse_number(value));
  });
}

void warn_of_no_results(const std::string& path) {
  print_warning(path + " holds no results of nbodymark, IMB, nccl-tests or OSU");
}

bool is_whole_column(std::string_view name) {
  return is_among(
      lower_case(name),
      "n trial steps warmup_steps cpu_threads mpi_ranks hosts gpus ranks bytes total_bytes root "
      "in_place fusion_bytes iterations wrong late_rank");
}

bool is_numeric_column(std::string_view name) {
  return is_whole_column(name) || name.ends_with("_us") || name.ends_with("_gbs") ||
         name.starts_with("power_") ||
         is_among(lower_case(name),
                  "seconds seconds_per_step interactions_per_second checksum dt softening gravity "
                  "cpu_ghz "
                  "peak_fraction force_error energy_drift comm_seconds energy_joules");
}

ResultFile::ResultFile(const std::string& path, const std::string& operation,
                       const Cells& other_columns)
    : path_(path), operation_(operation_name(operation)), text_(read_text_file(path)) {
  auto kind = kind_of_csv(text_, {});
  if (!kind) kind = kind_of_csv(text_, other_columns);
  from_log_ = !kind;
  kind_ = kind.value_or(ResultKind::collective);
  if (from_log_) {
    const ImportedLog log = import_log(text_, path, operation);
    text_ = collective_csv_header() + '\n' + log.rows;
    has_unfinished_run_ = log.has_unfinished_run;
  }
  table_.emplace(text_, path, [kind = kind_, other_columns](const Cells& names) {
    return kind_of_header(names, other_columns) == kind;
  });
  for (const char* name : {"energy_joules", "steps", "seconds", "interactions_per_second"}) {
    if (const auto at = column(name)) energy_inputs_.push_back(*at);
  }
  if (energy_inputs_.size() < 4) energy_inputs_.clear();
  for (std::size_t at = 0; at < table_->header().size(); ++at) {
    if (table_->header()[at].empty() || column(table_->header()[at]) == at) continue;
    throw table_->error_at(
        table_->header_line(),
        fmt::format("two columns are named {}; rename one", table_->header()[at]));
  }
}

std::optional<std::size_t> ResultFile::column(std::string_view name) const {
  const Cells& header = table_->header();
  const auto found = std::ranges::find(header, lower_case(name), lower_case);
  if (found == header.end() && !energy_inputs_.empty()) {
    if (lower_case(name) == "interactions_per_joule") return header.size();
    if (lower_case(name) == "joules_per_step") return header.size() + 1;
  }
  return found == header.end() ? std::nullopt : std::optional<std::size_t>(found - header.begin());
}

bool ResultFile::next() {
  return table_->next([this](std::size_t line) {
    print_warning(fmt::format("{}:{}: skipped a row that is cut short", path_, line));
  });
}

std::optional<double> ResultFile::number(std::size_t column) {
  if (column >= table_->width()) {
    const auto joules = number(energy_inputs_[0]);
    if (!(joules > 0.0)) return std::nullopt;
    if (column > table_->width()) return *joules / table_->number(energy_inputs_[1]);
    return table_->number(energy_inputs_[2]) * table_->number(energy_inputs_[3]) / *joules;
  }
  if (table_->row()[column].empty()) return std::nullopt;
  return table_->number(column);
}

std::string ResultFile::canonical(std::size_t column) {
  if (column >= table_->width()) return number_cell(number(column));
  if (kind_ == ResultKind::other) return std::string(text(column));
  const std::string name = lower_case(table_->header()[column]);
  const std::string_view cell = text(column);
  if (name == "operation" && cell.empty()) return operation_;
  if (!is_numeric_column(name) || cell.empty()) return std::string(cell);
  const double value = table_->number(column);
  if (!is_whole_column(name)) return number_cell(value);
  if (is_doubtful_whole(cell, value)) {
    throw error(
        fmt::format("{} is {}, which a spreadsheet may have rounded or given a thousands "
                    "separator; save it as plain digits",
                    table_->header()[column], quote_for_message(cell)));
  }
  return fmt::format("{:.0f}", value);
}

std::string ResultFile::collective_rows() {
  if (kind_ != ResultKind::collective)
    throw usage_error("{} holds n-body rows, which need no import", path_);
  const std::string header = collective_csv_header();
  if (from_log_) return text_.substr(header.size() + 1);
  std::vector<std::pair<std::optional<std::size_t>, bool>> columns;
  for (const std::string_view name : split(header, ','))
    columns.emplace_back(column(name), is_numeric_column(name));
  std::string rows;
  while (next()) {
    for (const auto& [at, numeric] : columns) {
      if (at) rows += numeric ? canonical(*at) : text_cell(canonical(*at));
      rows += ',';
    }
    rows.back() = '\n';
  }
  return rows;
}

}  // namespace nbodymark
