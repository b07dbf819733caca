#include "src/report/import/log_output.hpp"

#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kMostWarnings = 50;

}  // namespace

void LogOutput::warn(std::size_t line, std::string_view message) {
  if (++warnings_ <= kMostWarnings) print_warning(fmt::format("{}:{}: {}", file_, line, message));
}

std::string LogOutput::operation_for_nameless(std::size_t line, std::string_view candidates) {
  if (operation_.empty()) {
    warn(line, fmt::format("this table does not name its operation{}; supply it with --operation",
                           candidates));
  }
  return operation_name(operation_);
}

void LogOutput::add_table(std::vector<CollectiveRow>& rows, std::size_t run_line) {
  if (rows.empty()) return;
  const CollectiveRow& first = rows.front();
  const std::uint64_t trial =
      ++repeats_[fmt::format("{}\n{}\n{}\n{}\n{}", first.label, first.operation,
                             first.ranks.value_or(0), first.options, first.type)];
  const std::string run_id = fmt::format("{}:{}", file_, run_line);
  for (CollectiveRow& row : rows) {
    row.trial = trial;
    row.run_id = run_id;
    csv_ += join(row.cells(), ",");
    csv_ += '\n';
  }
  rows.clear();
}

std::string LogOutput::finish() {
  if (warnings_ > kMostWarnings)
    print_warning(fmt::format("{}: and {} more warnings", file_, warnings_ - kMostWarnings));
  return std::move(csv_);
}

std::string operation_name(std::string_view as_logged) {
  const Operation* operation = find_operation(as_logged);
  return operation != nullptr ? std::string(operation->name) : lower_case(as_logged);
}

}  // namespace nbodymark
