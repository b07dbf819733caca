#include "src/report/dataset/completeness.hpp"

#include <algorithm>
#include <utility>

#include "src/report/dataset/setups.hpp"

namespace nbodymark {
namespace {

/// A time and eight hexadecimal digits. Logs, and tables that users write, have other ids.
bool is_own_run_id(const std::string& run_id) {
  constexpr std::size_t kTimeBytes = 17;
  return run_id.size() == kTimeBytes + 8 && !time_in_run_id(run_id).empty() &&
         run_id.find_first_not_of("0123456789abcdef", kTimeBytes) == std::string::npos;
}

/// The first release stored no count of a run's rows anywhere, and had none of these columns.
bool records_have_plans(const ResultReader& file) {
  return file.kind() == ResultKind::probe || file.column("variant") ||
         file.column("overlap_percent");
}

}  // namespace

void RowCount::add(std::uint64_t run_rows) {
  ++all;
  with_run_rows += run_rows > 0 ? 1 : 0;
  most_run_rows = std::max(most_run_rows, run_rows);
}

Completeness::Completeness(const ResultReader& file, std::string path)
    : file_(file), path_(std::move(path)), column_(file.column("run_rows")) {}

std::uint64_t Completeness::run_rows() const {
  if (!column_ || file_.text(*column_).empty()) return 0;
  const double rows = parse_number(file_.text(*column_)).value_or(0);
  if (rows < 1 || rows > 1e15) throw file_.error("run_rows is not a count of rows");
  return static_cast<std::uint64_t>(rows);
}

std::optional<std::string> Completeness::doubt(const std::string& run_id, const RowCount& rows,
                                               const LaunchPlan* plan) const {
  const bool states_count = rows.with_run_rows > 0;
  if (!states_count && plan == nullptr && is_own_run_id(run_id) && records_have_plans(file_)) {
    return fmt::format(
        "only its record in {} could show that run {} of {} is complete, and that is missing",
        run_record_path(path_).filename().string(), run_id, path_);
  }
  const std::uint64_t held = states_count ? rows.with_run_rows : rows.all;
  const std::uint64_t needed =
      std::max(rows.most_run_rows, plan != nullptr ? plan->planned_rows.value_or(0) : 0);
  if (held >= needed) return std::nullopt;
  return fmt::format(
      "{} has {} of the {} or more rows of run {}: the run or the file was cut short, or the run "
      "is still going",
      path_, held, needed, run_id);
}

}  // namespace nbodymark
