#include "src/results/import/log_output.hpp"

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
  if (++warnings_ <= kMostWarnings) messages_.warn("{}:{}: {}", file_, line, message);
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
  std::uint64_t& trials = repeats_[fmt::format("{}\n{}\n{}\n{}\n{}\n{}", first.label,
                                               first.operation, first.ranks.value_or(0),
                                               first.options.text(), first.type, first.program)];
  const std::string run_id = fmt::format("{}:{}", file_, run_line);
  // A case that comes again in one table, as under nccl-tests' -N, is a further trial.
  const auto case_of = [](const CollectiveRow* row) {
    return std::tie(row->total_bytes, row->bytes, row->in_place, row->type, row->redop, row->root,
                    row->options);
  };
  const auto is_before = [&](const CollectiveRow* a, const CollectiveRow* b) {
    return case_of(a) < case_of(b);
  };
  std::map<const CollectiveRow*, std::uint64_t, decltype(is_before)> times_met(is_before);
  const std::uint64_t earlier = trials;
  for (CollectiveRow& row : rows) {
    row.trial = earlier + ++times_met[&row];
    trials = std::max(trials, row.trial);
    row.run_id = run_id;
    sink_(row);
  }
  rows.clear();
}

void LogOutput::finish() {
  if (warnings_ > kMostWarnings)
    messages_.warn("{}: and {} more warnings", file_, warnings_ - kMostWarnings);
}

std::string operation_name(std::string_view as_logged) {
  const Operation* operation = find_operation(as_logged);
  return operation != nullptr ? std::string(operation->name) : lower_case(as_logged);
}

}  // namespace nbodymark
