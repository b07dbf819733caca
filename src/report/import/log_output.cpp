#include "src/report/import/log_output.hpp"

#include <algorithm>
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
  std::uint64_t& trials = repeats_[fmt::format("{}\n{}\n{}\n{}\n{}", first.label, first.operation,
                                               first.ranks.value_or(0), first.options, first.type)];
  const std::string run_id = fmt::format("{}:{}", file_, run_line);
  // A case that comes again in one table, as under nccl-tests' -N, is a further trial.
  std::map<std::string, std::uint64_t> times_met;
  const std::uint64_t earlier = trials;
  for (CollectiveRow& row : rows) {
    row.trial = earlier + ++times_met[fmt::format("{} {} {} {} {} {} {}", cell_of(row.bytes),
                                                  cell_of(row.total_bytes), row.in_place, row.type,
                                                  row.redop, cell_of(row.root), row.options)];
    trials = std::max(trials, row.trial);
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

bool is_own_option(std::string_view word) {
  return is_among(word.substr(0, word.find('=')), "off_cache root_shift sync tests buffers check");
}

std::string operation_name(std::string_view as_logged) {
  const Operation* operation = find_operation(as_logged);
  return operation != nullptr ? std::string(operation->name) : lower_case(as_logged);
}

}  // namespace nbodymark
