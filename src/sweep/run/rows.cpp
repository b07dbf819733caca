#include "src/sweep/run/rows.hpp"

#include "nbodymark/core/names.hpp"

namespace nbodymark {

std::string describe_call(const Series& series, const Size& size) {
  return fmt::format("{} of {} bytes", series.operation->imb_name, size.named_bytes);
}

CollectiveRow blank_row(const std::string& transport, const Series& series, const Size& size) {
  const Operation& operation = *series.operation;
  return {.operation = std::string(operation.name),
          .transport = transport,
          .timing = series.method.timing,
          .options = join(series.method.options, " "),
          .ranks = series.ranks,
          .bytes = series.block_bytes(size),
          .total_bytes = series.total_bytes(size),
          .type = std::string(operation.moves_data() ? series.type.name : ""),
          .redop = std::string(operation.reduces ? row_of(kReductions, series.reduction).name : ""),
          .root = operation.rooted ? std::optional(series.root) : std::nullopt,
          .fusion_bytes = series.fusion_bytes};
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
