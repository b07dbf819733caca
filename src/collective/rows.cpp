#include "src/collective/rows.hpp"

namespace nbodymark {
namespace {

/// The settings that change the method, so that readers never pool unlike rows.
std::string method_options(const SweepOptions& options, const Operation& operation) {
  std::vector<std::string> parts;
  if (options.gpus > 1) parts.push_back(fmt::format("gpus={}", options.gpus));
  if (options.graph_launches > 0) parts.push_back(fmt::format("graph={}", options.graph_launches));
  if (const auto& off = options.off_cache)
    parts.push_back(fmt::format("off_cache={}:{}", off->cache_mib, off->line_bytes));
  if (options.root_shift && operation.rooted) parts.emplace_back("root_shift");
  if (!options.sync && options.timing == Timing::barrier) parts.emplace_back("sync=off");
  if (options.tensor_file) parts.push_back(fmt::format("tensors={}", options.tensor_bytes.size()));
  return join(parts, " ");
}

}  // namespace

std::string transport_name(const SweepOptions& options) {
  return is_simulated() ? "simulated-" + options.transport : options.transport;
}

std::string describe_call(const SweepOptions& options, const Series& series, std::size_t elements) {
  return fmt::format(
      "{} of {} bytes", series.operation->imb_name,
      options.format == Format::imb ? series.block_bytes(elements) : series.total_bytes(elements));
}

CollectiveRow blank_row(const SweepOptions& options, const Series& series, std::size_t elements) {
  const Operation& operation = *series.operation;
  return {.operation = std::string(operation.name),
          .transport = transport_name(options),
          .timing = std::string(row_of(kTimings, options.timing).name),
          .options = method_options(options, operation),
          .ranks = series.ranks,
          .bytes = series.block_bytes(elements),
          .total_bytes = series.total_bytes(elements),
          .type = std::string(operation.sent == Blocks::none ? "" : series.type.name),
          .redop = std::string(operation.reduces ? row_of(kReductions, series.reduction).name : ""),
          .root = operation.rooted ? std::optional(series.root) : std::nullopt,
          .fusion_bytes = series.fusion_bytes,
          .label = options.label};
}

void add_results(const Series& series, const CallTimes& times, std::optional<std::uint64_t> wrong,
                 CollectiveRow& row) {
  row.iterations = times.iterations;
  row.t_min_us = times.least_us;
  row.t_max_us = times.most_us;
  row.t_avg_us = times.mean_us;
  row.p50_us = times.p50_us;
  row.p99_us = times.p99_us;
  const Bandwidth rate = bandwidth_of(*series.operation, series.ranks,
                                      static_cast<double>(row.total_bytes.value()), times.mean_us);
  row.algbw_gbs = rate.algorithm_gbs;
  row.busbw_gbs = rate.bus_gbs;
  row.wrong = wrong;
  row.status = !wrong ? "unchecked" : (*wrong > 0 ? "wrong" : "ok");
}

}  // namespace nbodymark
