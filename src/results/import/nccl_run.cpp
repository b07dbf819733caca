#include "src/results/import/nccl_run.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/data_types.hpp"
#include "nbodymark/schema/operations.hpp"

namespace nbodymark {
namespace {

bool is_modern(const NcclRun& run) {
  return run.headings ? run.headings->counts_wrong : run.rows[0].root && !run.rows[0].redop.empty();
}

/// Size over count, in elements: the ranks for allgather and its kin, and 1 for the rest.
std::optional<std::uint64_t> blocks_of(const NcclRow& row) {
  if (row.count == 0) return std::nullopt;
  return row.total_bytes / row.count / nccl_type_bytes(row.type).value();
}

const NcclRow& fastest_row(const NcclRun& run) {
  return *std::ranges::max_element(run.rows, {}, [](const NcclRow& row) {
    return std::pair(row.halves[0].algbw_gbs, row.count);
  });
}

/// Whether the printed bandwidths, which are rounded, can stand in that ratio.
bool has_bus_factor(const NcclRun& run, double factor) {
  const NcclRow::Half& half = fastest_row(run).halves[0];
  const double rounding = half.algbw_gbs >= 500 ? 0.051 : 0.0051;
  return std::abs(half.busbw_gbs - factor * half.algbw_gbs) <= rounding * (1 + factor);
}

bool could_be(const Operation& operation, const NcclRun& run, std::optional<int> ranks) {
  const NcclRow& row = fastest_row(run);
  const bool sendrecv = operation.name == "sendrecv";
  const bool alltoall = operation.name == "alltoall";
  const bool reduces = !row.redop.empty() && row.redop != "none";
  // Its table looks like that of alltoall, which is far more common.
  if (operation.name == "alltoallv") return false;
  if (operation.nccl_name.empty() || operation.rooted != (row.root >= 0)) return false;
  if (reduces != (operation.reduces || (sendrecv && is_modern(run)))) return false;
  // Before 2.13, alltoall alone had a heading with nothing under it.
  if (run.headings && !is_modern(run) && alltoall != (run.headings->has_redop && row.redop.empty()))
    return false;
  if (blocks_of(row) && ranks != 1 && (blocks_of(row) > 1U) != (operation.total_blocks(2) > 1))
    return false;
  if (row.halves.size() == 2 && row.halves[0].check &&
      (row.halves[1].check ? is_modern(run) && (sendrecv || alltoall) : !sendrecv && !alltoall))
    return false;
  if (ranks) return has_bus_factor(run, operation.bus_factor(*ranks));
  return operation.bus_factor(2) != operation.bus_factor(4) ||
         has_bus_factor(run, operation.bus_factor(2));
}

std::string infer_operation(const NcclRun& run, std::optional<int> ranks, LogOutput& output) {
  if (!run.named.empty()) return operation_name(run.named);
  if (run.program == "alltoallv") return run.program;
  std::vector<std::string> candidates;
  for (const Operation& operation : operations()) {
    if (could_be(operation, run, ranks)) candidates.emplace_back(operation.name);
  }
  std::string commanded = operation_name(run.program);
  if (candidates.empty() && ranks) return infer_operation(run, std::nullopt, output);
  if (candidates.size() == 1) return candidates.front();
  if (!commanded.empty() && (candidates.empty() || std::ranges::count(candidates, commanded) > 0))
    return commanded;
  return output.operation_for_nameless(
      run.line,
      candidates.empty() ? "" : fmt::format(", which may be {}", join(candidates, " or ")));
}

/// The tolerance is far above what correct runs of that type print.
bool is_wrong(const NcclRun& run, const NcclRow& row, const NcclRow::Half& half) {
  if (is_modern(run)) return half.check > 0.0;
  return half.check > (nccl_type_bytes(row.type) == 2U ? 0.5 : 1e-3);
}

/// nccl-tests does not check sendrecv and alltoall in place, but before 2.13 it printed an error.
bool is_checked(const NcclRun& run, const NcclRow::Half& half, std::string_view operation) {
  const bool may_be_unchecked =
      operation.empty() ? run.passed : is_among(operation, "sendrecv alltoall");
  return half.check && (is_modern(run) || !half.in_place || !may_be_unchecked);
}

}  // namespace

void NcclRun::add_parameters(std::uint64_t threads, std::uint64_t gpus_of_thread,
                             std::uint64_t graph_launches, std::uint64_t grouped_calls) {
  if (threads * gpus_of_thread > 1) common.options.set(Option::gpus, threads * gpus_of_thread);
  if (threads > 1) common.options.set(Option::threads, threads);
  if (graph_launches > 0) common.options.set(Option::graph, graph_launches);
  if (grouped_calls > 1) common.options.set(Option::aggregated_calls, grouped_calls);
}

void NcclRun::add_device(int rank, std::uint64_t group, const std::string& host) {
  ++groups[group].ranks;
  groups[group].hosts.insert(host);
  highest_rank = std::max(highest_rank, rank);
  ++device_lines;
  devices_cut = false;
}

std::string nccl_program_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return std::string(path.substr(0, path.find("_perf")));
}

std::optional<std::size_t> nccl_type_bytes(std::string_view name) {
  for (const DataType& type : kDataTypes) {
    if (type.name == name) return type.bytes;
  }
  return name == "char" || name.starts_with("fp8") ? std::optional<std::size_t>(1) : std::nullopt;
}

void write_rows(const NcclRun& run, LogOutput& output) {
  CollectiveRow common = run.common;
  if (run.groups.size() > 1) common.options.set(Option::groups, run.groups.size());
  // The table is that of rank 0's group.
  const NcclRun::Group listed = run.groups.empty() ? NcclRun::Group{} : run.groups.begin()->second;
  if (!run.devices_cut && run.groups.size() == 1) common.ranks = run.highest_rank + 1;
  if (!run.devices_cut && run.groups.size() > 1 && run.device_lines == run.highest_rank + 1)
    common.ranks = listed.ranks;
  if (!common.ranks) common.ranks = output.given_ranks;
  const bool is_uneven =
      run.named == "alltoallv" || (run.named.empty() && run.program == "alltoallv");
  if (is_uneven && !common.options.has(Option::spread)) common.options.set(Option::spread, 1);
  if (const auto blocks = blocks_of(fastest_row(run));
      !is_uneven && blocks > 1U && blocks < 1U << 30)
    common.ranks = static_cast<int>(*blocks);
  common.operation = infer_operation(run, common.ranks, output);
  const Operation* operation = find_operation(common.operation);
  if (operation != nullptr && common.ranks &&
      !has_bus_factor(run, operation->bus_factor(*common.ranks))) {
    output.warn(
        run.line,
        fmt::format(
            "the bandwidths do not fit {} on the {} ranks listed, so the ranks are left empty",
            common.operation, *common.ranks));
    common.ranks.reset();
  }
  if (common.ranks == listed.ranks) common.hosts = static_cast<int>(listed.hosts.size());

  std::vector<CollectiveRow> rows;
  for (const NcclRow& printed : run.rows) {
    for (const NcclRow::Half& half : printed.halves) {
      CollectiveRow& row = rows.emplace_back(common);
      row.bytes = printed.count * nccl_type_bytes(printed.type).value();
      row.total_bytes = printed.total_bytes;
      if (common.operation != "barrier") row.type = printed.type;
      if (printed.redop != "none" && common.operation != "sendrecv") row.redop = printed.redop;
      if (printed.root >= 0) row.root = printed.root;
      row.in_place = half.in_place;
      row.t_avg_us = half.time_us;
      row.algbw_gbs = half.algbw_gbs;
      row.busbw_gbs = half.busbw_gbs;
      if (half.check >= 0.0 && is_modern(run))
        row.wrong = static_cast<std::uint64_t>(std::min(*half.check, 1e18));
      row.status = is_checked(run, half, common.operation) ? ok_if(!is_wrong(run, printed, half))
                                                           : Status::unchecked;
    }
  }
  if (run.failed && std::ranges::count(rows, Status::wrong, &CollectiveRow::status) == 0) {
    output.warn(run.line,
                "this run's check FAILED and no row shows where, so all are marked wrong");
    for (CollectiveRow& row : rows) row.status = Status::wrong;
  }
  output.add_table(rows, run.line);
}

}  // namespace nbodymark
