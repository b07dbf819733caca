#include "src/sweep/run/rows.hpp"

#include "nbodymark/core/names.hpp"

namespace nbodymark {
namespace {

std::string options_of(const Series& series, std::optional<int> group) {
  const Operation& operation = *series.operation;
  const Messaging& messaging = series.method.messaging;
  std::vector<std::string> words = series.method.options;
  const auto add = [&](bool applies, std::string_view name, const auto& value) {
    if (applies) words.push_back(fmt::format("{}={}", name, value));
  };
  const RankRule rule = series.benchmark->ranks;
  add(series.groups > 1, "groups", series.groups);
  add(series.groups > 1 && group, "group", group.value_or(0));
  add((rule == RankRule::two || rule == RankRule::pairs) && series.ranks > 2, "pairs",
      series.ranks / 2);
  add(operation.is_windowed(), "window", messaging.window);
  add(messaging.window_kind != WindowKind::allocate, "win",
      row_of(kWindowKinds, messaging.window_kind).name);
  add(messaging.sync != usual_sync(operation), "sync", row_of(kSyncs, messaging.sync).name);
  return join(words, " ");
}

}  // namespace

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
