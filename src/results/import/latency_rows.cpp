// Turns the rows of a table of IMB or OSU into ours.

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"
#include "src/results/import/latency_table.hpp"
#include "src/results/import/nccl_run.hpp"

namespace nbodymark {
namespace {

using Row = LatencyTable::Row;

/// IMB reports a fault before its row, by the size of one block or of all.
void mark_fault(const LatencyTable::Fault& fault, std::vector<Row>& rows) {
  const Row& next = rows[std::min(fault.rows_before, rows.size() - 1)];
  const bool fits_next = fault.bytes == next.bytes.value_or(0) * next.ranks.value_or(1);
  const auto bytes = !fits_next && std::ranges::count(rows, fault.bytes, &Row::bytes) > 0
                         ? fault.bytes
                         : next.bytes;
  for (Row& row : rows) {
    if (row.bytes == bytes) row.status = Status::wrong;
  }
}

/// Uses the value with more digits. IMB's rate is a whole number, and its megabyte was once 2^20
/// bytes, so the two must agree.
std::optional<double> time_per_message_us(const Row& row) {
  const auto bytes = static_cast<double>(row.bytes.value_or(0));
  const double megabytes = bytes > 0 ? row.megabytes_per_second.value_or(0) : 0;
  const double rate = row.messages_per_second.value_or(0);
  if (megabytes > 0 && (rate == 0 || (100 * megabytes > rate && rate == std::floor(rate) &&
                                      std::abs(1e6 * megabytes / bytes - rate) <= 1)))
    return bytes / megabytes;
  return rate > 0 ? std::optional(1e6 / rate) : std::nullopt;
}

void add_options(const LatencyTable& table, const Operation* operation, Row& row) {
  const bool windowed = operation != nullptr && operation->is_windowed();
  CaseOptions& options = row.options = table.common.options;
  if (operation == nullptr || !operation->rooted) options.erase(Option::root_shift);
  if (row.group && table.has_groups) options.set(Option::group, *row.group);
  if ((windowed || table.on_all_pairs) && row.ranks >= 4)
    options.set(Option::pairs, *row.ranks / 2);
  if (windowed) options.set(Option::window, row.window.value_or(table.window));
}

void add_sizes(const LatencyTable& table, const Operation& operation, Row& row) {
  using enum LatencyTable::Scattered;
  if (table.scattered == one_share || !operation.reduces || !operation.has_block_per_rank()) {
    if (row.ranks || !operation.has_block_per_rank())
      row.total_bytes = row.bytes.value() * operation.total_blocks(row.ranks.value_or(1));
    return;
  }
  row.total_bytes = std::exchange(row.bytes, std::nullopt);
  if (!(row.ranks > 0)) return;
  // The first ranks take the remainder, unless all blocks must be equal.
  const std::size_t unit =
      table.scattered == all_elements ? nccl_type_bytes(row.type).value_or(1) : 1;
  const bool rounds_up = table.scattered == all_elements && !operation.name.ends_with("_block");
  row.bytes =
      (row.total_bytes.value() / unit + (rounds_up ? *row.ranks - 1 : 0)) / *row.ranks * unit;
}

void add_bandwidths(const Operation& operation, Row& row) {
  if (!row.total_bytes || !(row.t_avg_us > 0.0)) return;
  const Bandwidth rate = bandwidth_of(operation, row.ranks.value_or(2),
                                      static_cast<double>(*row.total_bytes), *row.t_avg_us);
  row.algbw_gbs = rate.algorithm_gbs;
  if (row.ranks > 0 || operation.bus_factor(2) == operation.bus_factor(4))
    row.busbw_gbs = rate.bus_gbs;
}

}  // namespace

void LatencyTable::finish(LogOutput& output, std::size_t run_line) {
  if (rows.empty()) {
    output.warn(line, columns.empty() || is_timed()
                          ? "this table has no rows"
                          : "skipped this table, which has no column of times or rates");
    return;
  }
  const std::string name =
      common.operation.empty() ? output.operation_for_nameless(line, "") : common.operation;
  const Operation* operation = find_operation(name);
  const bool reduces =
      operation != nullptr ? operation->reduces : name.find("reduce") != std::string::npos;
  const bool has_type = !name.empty() && (operation == nullptr || operation->moves_data());
  const bool takes_two = !on_all_pairs && operation != nullptr &&
                         (is_among(name, "pingpong pingping") ||
                          (operation->one_sided && !operation->is_collective() &&
                           name.find("_all") == std::string::npos));
  for (const Fault& fault : faults) mark_fault(fault, rows);
  has_groups = std::ranges::any_of(rows, [](const Row& row) { return row.group > 0U; });
  std::vector<CollectiveRow> finished;
  finished.reserve(rows.size());
  for (Row& row : rows) {
    row.operation = name;
    if (!row.ranks) row.ranks = takes_two ? 2 : output.given_ranks;
    add_options(*this, operation, row);
    row.type = !has_type ? "" : (reduces ? reduced_type : moved_type);
    row.redop = !reduces ? "" : (row.redop.empty() ? "sum" : row.redop);
    row.root = operation != nullptr && operation->rooted ? std::optional(row.root.value_or(0))
                                                         : std::nullopt;
    if (!row.t_avg_us) row.t_avg_us = time_per_message_us(row);
    if (operation != nullptr && row.bytes) {
      add_sizes(*this, *operation, row);
      add_bandwidths(*operation, row);
    } else if (row.megabytes_per_second) {
      row.algbw_gbs = *row.megabytes_per_second / 1e3;
    }
    finished.push_back(std::move(static_cast<CollectiveRow&>(row)));
  }
  output.add_table(finished, run_line);
}

}  // namespace nbodymark
