// Other people's parsers rely on this layout, and look for the words "bandwidth", "FAILED" and
// "out-of-place", so no other line may hold them.

#include "src/sweep/frontends/nccl/table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/sweep/frontends/nccl/report.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {
namespace {

/// With as many of two decimals as fit.
std::string fitted(double value, std::size_t width) {
  for (const int decimals : {2, 1, 0}) {
    std::string text = fmt::format("{:{}.{}f}", value, width, decimals);
    if (text.size() <= width) return text;
  }
  return fmt::format("{:{}.{}e}", value, width, width >= 7 ? 1 : 0);
}

/// As %g, but never with an exponent, of which some parsers would read only the part before.
std::string six_digits(double value) {
  if (value == 0 || (value >= 1e-4 && value < 999'999)) return fmt::format("{:g}", value);
  return fmt::format("{:.{}f}", value,
                     value < 1 ? 5 - static_cast<int>(std::floor(std::log10(value))) : 0);
}

std::string line_of(const std::array<std::string, 5>& leading,
                    const std::array<std::string, 4>& half) {
  const std::string repeated =
      fmt::format("  {:>7}  {:>6}  {:>6}  {:>6}", half[0], half[1], half[2], half[3]);
  return fmt::format("# {:>10}  {:>12}  {:>8}  {:>6}  {:>6}{}{} \n", leading[0], leading[1],
                     leading[2], leading[3], leading[4], repeated, repeated);
}

/// What nccl-tests' own lines leave unsaid, for the log readers.
std::string spaced_options(const Series& series) {
  const std::string text = options_of(series).text();
  return text.empty() ? "" : ' ' + text;
}

class NcclTable final : public Table {
 public:
  NcclTable(const Choices& choices, RunDescription run) : choices_(choices), run_(std::move(run)) {}

  /// Types, reductions and roots share a table.
  std::string begin_series(const Series& series) override {
    if (std::exchange(in_table_, true)) return "";
    report_ = {choices_.range.value_or(
        SizeRange{std::ranges::min(run_.sizes), std::ranges::max(run_.sizes), 2})};
    const SizeRange& range = report_.range;
    const Method& method = series.method;
    std::string text = fmt::format(
        "# nbodymark version {} transport={} timing={}{}\n"
        "# Collective test starting: {}\n"
        "# nThread {} nGpus {} minBytes {} maxBytes {} step: {}({}) warmup iters: {} iters: {} agg "
        "iters: {} validation: {} graph: {} unalign: 0\n",
        build_info().version, run_.transport, method.timing, spaced_options(series),
        program(series), method.threads, series.local_ranks() / method.threads, range.first_bytes,
        range.last_bytes, range.factor > 1 ? range.factor : range.step_bytes,
        range.factor > 1 ? "factor" : "bytes", method.warmup_calls.value_or(0),
        method.iterations.value_or(0), method.batch_calls, method.check_passes,
        method.graph_launches);
    if (choices_.blocking > 0)
      text += fmt::format("# Blocking Enabled: -z {} \n", choices_.blocking);
    if (choices_.json_file) {
      json_path_ = reserve_json_file(*choices_.json_file);
      print_note("writing JSON to " + json_path_);
    }
    if (!series.too_large.empty())
      text += fmt::format("#\n# Reducing maxBytes to {} due to memory limitation\n",
                          series.sizes.back().named_bytes);
    return text + "#\n# Using devices\n" + list_members(series) +
           fmt::format("#\n#{:62}out-of-place{:23}in-place{:10}\n", "", "", "") +
           line_of({"size", "count", "type", "redop", "root"},
                   {"time", "algbw", "busbw", "#wrong"}) +
           line_of({"(B)", "(elements)"}, {"(us)", "(GB/s)", "(GB/s)"});
  }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const Operation& operation = *series.operation;
    std::string_view redop = operation.name == "sendrecv" ? "sum" : "none";  // as there
    if (operation.reduces) redop = row_of(kReductions, series.reduction).name;
    NcclReport::Row row{placements.front().size, series.type.name, redop,
                        operation.rooted ? series.root : -1, placements.front().times.iterations};
    std::string text = fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:6}", row.size.named_bytes,
                                   row.size.block_elements, row.type, row.redop, row.root);
    for (const CallResult& result : placements) {
      const double time_us = std::array{result.times.first_us, result.times.mean_us,
                                        result.times.least_us, result.times.most_us}
                                 .at(static_cast<std::size_t>(choices_.rank_time));
      const Bandwidth rate =
          bandwidth_of(operation, series.ranks, static_cast<double>(row.size.named_bytes), time_us);
      text += fmt::format("  {}  {}  {}  {:>6}", fitted(time_us, 7), fitted(rate.algorithm_gbs, 6),
                          fitted(rate.bus_gbs, 6),
                          result.wrong() ? std::to_string(*result.wrong()) : "N/A");
      row.halves.push_back({time_us, rate, result.wrong()});
      report_.failed_checks +=
          result.wrong_by_rank.size() - std::ranges::count(result.wrong_by_rank, 0U);
    }
    if (placements.size() == 1) text += fmt::format("  {0:>7}  {0:>6}  {0:>6}  {0:>6}", "N/A");
    report_.rows.push_back(std::move(row));
    return text + '\n';
  }

  std::string end_series(const Series& series, const Series* next) override {
    if (next != nullptr && next->operation == series.operation && next->ranks == series.ranks)
      return "";
    in_table_ = false;
    std::vector<std::string> counts;
    for (const NcclReport::Row& row : report_.rows) {
      counts.push_back(std::to_string(row.iterations));
      for (const NcclReport::Half& half : row.halves)
        report_.mean_bus_gbs +=
            half.rate.bus_gbs / static_cast<double>(report_.rows.size() * row.halves.size());
    }
    std::string_view verdict;
    if (const auto least_gbs = choices_.least_bus_gbs) {
      report_.is_fast_enough = report_.mean_bus_gbs >= 0.9 * *least_gbs;
      verdict = *report_.is_fast_enough ? "OK" : "FAILED";
      if (!*report_.is_fast_enough) {
        failures.push_back(
            fmt::format("the mean busbw of {}, {} GB/s, is below 0.9 of NCCL_TESTS_MIN_BW, {}",
                        program(series), six_digits(report_.mean_bus_gbs), *least_gbs));
      }
    }
    if (choices_.json_file) replace_file(json_path_, nccl_json(report_, series, choices_, run_));
    return fmt::format(
        "# Out of bounds values : {} {}\n# Avg bus bandwidth    : {} {}\n#\n{}# Collective test "
        "concluded: {}\n\n",
        report_.failed_checks, report_.failed_checks > 0 ? "FAILED" : "OK",
        six_digits(report_.mean_bus_gbs), verdict,
        series.method.iterations ? ""
                                 : fmt::format("# Timed calls, by row: {}\n", join(counts, " ")),
        program(series));
  }

 private:
  [[nodiscard]] std::string_view program(const Series& series) const {
    return choices_.peer_name.empty() ? series.operation->name : choices_.peer_name;
  }

  std::string list_members(const Series& series) {
    const int gpus = series.local_ranks();
    for (int place = 0; place < series.groups * series.ranks; ++place) {
      const int rank = run_.order[place / gpus] * gpus + place % gpus;
      report_.members.push_back({rank, place / series.ranks, run_.devices.at(rank)});
    }
    std::ranges::sort(report_.members, {}, &NcclReport::Member::rank);
    std::string text;
    for (const auto& [rank, group, device] : report_.members) {
      text += fmt::format("#  Rank {:2} Group {:2} Pid {:6} on {:>10} device {:2} [{}] {}\n", rank,
                          group, device.pid, device.host, device.info.ordinal, device.info.bus_id,
                          device.info.name);
    }
    return text;
  }

  const Choices& choices_;
  RunDescription run_;
  bool in_table_ = false;
  NcclReport report_;
  std::string json_path_;
};

}  // namespace

std::unique_ptr<Table> make_nccl_table(const Choices& choices, const RunDescription& run) {
  return std::make_unique<NcclTable>(choices, run);
}

}  // namespace nbodymark
