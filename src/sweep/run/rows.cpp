#include "src/sweep/run/rows.hpp"

#include "nbodymark/core/names.hpp"

namespace nbodymark {

CaseOptions options_of(const Series& series, std::optional<int> group) {
  const Operation& operation = *series.operation;
  const Messaging& messaging = series.method.messaging;
  CaseOptions options = series.method.options;
  const RankRule rule = series.benchmark->ranks;
  if (series.groups > 1) options.set(Option::groups, series.groups);
  if (series.groups > 1 && group) options.set(Option::group, *group);
  if ((rule == RankRule::two || rule == RankRule::pairs) && series.ranks > 2)
    options.set(Option::pairs, series.ranks / 2);
  if (operation.is_windowed()) options.set(Option::window, messaging.window);
  // Only OSU's programs have a choice.
  if (messaging.window_kind != WindowKind::allocate && !series.method.program.empty())
    options.set(Option::window_kind, row_of(kWindowKinds, messaging.window_kind).name);
  if (messaging.sync != default_sync(operation))
    options.set(Option::sync, row_of(kSyncs, messaging.sync).name);
  return options;
}

std::string describe_call(const Series& series, const Size& size) {
  return fmt::format("{} of {} bytes", series.operation->imb_name, size.named_bytes);
}

CollectiveRow blank_row(const std::string& transport, const Series& series, const Size& size,
                        std::optional<int> group) {
  const Operation& operation = *series.operation;
  return {.operation = std::string(operation.name),
          .transport = transport,
          .timing = series.method.timing,
          .options = options_of(series, group),
          .ranks = series.ranks,
          .bytes = series.block_bytes(size),
          .total_bytes = series.total_bytes(size),
          .type = std::string(operation.moves_data() ? series.type.name : ""),
          .redop = std::string(operation.reduces ? row_of(kReductions, series.reduction).name : ""),
          .root = operation.rooted ? std::optional(series.root) : std::nullopt,
          .fusion_bytes = series.fusion_bytes,
          .program = series.method.program};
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
  row.status = wrong ? ok_if(*wrong == 0) : Status::unchecked;
}

}  // namespace nbodymark
