// Other people's parsers rely on this layout, and look for the words "bandwidth", "FAILED" and
// "out-of-place", so no other line may hold them.

#include "src/sweep/dialects/nccl/table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/names.hpp"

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

class NcclTable final : public Table {
 public:
  NcclTable(const Choices& choices, Launch launch)
      : choices_(choices), launch_(std::move(launch)) {}

  /// Types, reductions and roots share a table.
  std::string begin_series(const Series& series) override {
    if (std::exchange(in_table_, true)) return "";
    const SizeRange range = choices_.range.value_or(
        SizeRange{std::ranges::min(launch_.sizes), std::ranges::max(launch_.sizes), 2});
    std::string text = fmt::format(
        "# nbodymark version {} transport={} timing={}\n"
        "# Collective test starting: {}\n"
        "# nThread 1 nGpus {} minBytes {} maxBytes {} step: {}({}) warmup iters: {} iters: {} agg "
        "iters: 1 "
        "validation: {} graph: {} unalign: 0\n#\n# Using devices\n",
        build_info().version, launch_.transport, choices_.method.timing, series.operation->name,
        series.local_ranks(), range.first_bytes, range.last_bytes,
        range.factor > 1 ? range.factor : range.step_bytes, range.factor > 1 ? "factor" : "bytes",
        series.method.warmup_calls.value_or(0),
        series.method.iterations.value_or(series.method.repetitions.most),
        choices_.method.check_passes, series.method.graph_launches);
    for (int rank = 0; rank < series.ranks; ++rank) {
      text += fmt::format("#  Rank {:2} Group  0 {}\n", rank, launch_.devices.at(rank));
    }
    return text + fmt::format("#\n#{:62}out-of-place{:23}in-place{:10}\n", "", "", "") +
           line_of({"size", "count", "type", "redop", "root"},
                   {"time", "algbw", "busbw", "#wrong"}) +
           line_of({"(B)", "(elements)"}, {"(us)", "(GB/s)", "(GB/s)"});
  }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const Operation& operation = *series.operation;
    const Size& size = placements.front().size;
    std::string_view redop = operation.name == "sendrecv" ? "sum" : "none";  // as there
    if (operation.reduces) redop = row_of(kReductions, series.reduction).name;
    std::string text =
        fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:6}", size.named_bytes, size.block_elements,
                    series.type.name, redop, operation.rooted ? series.root : -1);
    for (const CallResult& result : placements) {
      const double time_us = std::array{result.times.first_us, result.times.mean_us,
                                        result.times.least_us, result.times.most_us}
                                 .at(static_cast<std::size_t>(choices_.rank_time));
      const Bandwidth rate =
          bandwidth_of(operation, series.ranks, static_cast<double>(size.named_bytes), time_us);
      text += fmt::format("  {}  {}  {}  {:>6}", fitted(time_us, 7), fitted(rate.algorithm_gbs, 6),
                          fitted(rate.bus_gbs, 6),
                          result.wrong() ? std::to_string(*result.wrong()) : "N/A");
      bus_sum_gbs_ += rate.bus_gbs;
      ++cells_;
      failed_checks_ += result.wrong_by_rank.size() - std::ranges::count(result.wrong_by_rank, 0U);
    }
    return text + '\n';
  }

  std::string end_series(const Series& series, const Series* next) override {
    if (next != nullptr && next->operation == series.operation && next->ranks == series.ranks)
      return "";
    const std::string text = fmt::format(
        "# Out of bounds values : {} {}\n# Avg bus bandwidth    : {} \n#\n# Collective test "
        "concluded: {}\n\n",
        failed_checks_, failed_checks_ > 0 ? "FAILED" : "OK", six_digits(bus_sum_gbs_ / cells_),
        series.operation->name);
    in_table_ = false;
    bus_sum_gbs_ = 0;
    cells_ = 0;
    failed_checks_ = 0;
    return text;
  }

 private:
  const Choices& choices_;
  Launch launch_;
  bool in_table_ = false;
  double bus_sum_gbs_ = 0;
  int cells_ = 0;
  std::size_t failed_checks_ = 0;
};

}  // namespace

std::unique_ptr<Table> make_nccl_table(const Choices& choices, const Launch& launch) {
  return std::make_unique<NcclTable>(choices, launch);
}

}  // namespace nbodymark
