// Other people's parsers rely on this layout. They take the first comment line for the title, and
// every later line without a # for a row.

#include "src/sweep/frontends/osu/table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "nbodymark/core/build_info.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {
namespace {

struct Cell {
  std::string heading;
  std::string text;
  std::size_t width = 18;
};

Cell real(std::string heading, double value) {
  return {std::move(heading), fmt::format("{:.2f}", value)};
}

/// A value that fills its cell gets a space before it, rather than running into its neighbour.
std::string right(std::string_view text, std::size_t width) {
  return fmt::format(" {:>{}}", text, width - 1);
}

std::string type_line(const DataType& type) {
  const char* name = type.bytes == 1 ? "CHAR" : (type.exponent_bits > 0 ? "FLOAT" : "INT");
  return fmt::format("# Datatype: MPI_{}.\n", name);
}

std::string window_lines(const Messaging& messaging) {
  constexpr std::array kKinds{"allocate", "create", "create_dynamic"};
  constexpr std::array kSyncCalls{
      "flush", "flush_local", "lock/unlock", "lock_all/unlock_all", "post/start/complete/wait",
      "fence"};
  return fmt::format("# Window creation: MPI_Win_{}\n# Synchronization: MPI_Win_{}\n",
                     kKinds.at(static_cast<std::size_t>(messaging.window_kind)),
                     kSyncCalls.at(static_cast<std::size_t>(messaging.sync)));
}

std::vector<Cell> overlap_cells(const CallResult& result, bool is_full) {
  const Overlap mean = result.overlap.value_or(Overlap());
  std::vector cells{real("Overall(us)", mean.overall_us), real("Compute(us)", mean.compute_us)};
  if (is_full) {
    cells.insert(cells.end(),
                 {real("Coll. Init(us)", mean.start_us), real("MPI_Test(us)", mean.poll_us),
                  real("MPI_Wait(us)", mean.wait_us)});
  }
  cells.push_back(real("Pure Comm.(us)", mean.pure_us));
  if (is_full) {
    cells.insert(cells.end(), {real("Min Comm.(us)", result.times.least_us),
                               real("Max Comm.(us)", result.times.most_us)});
  }
  cells.push_back(real("Overlap(%)", mean.percent));
  return cells;
}

class OsuTable : public Table {
 public:
  OsuTable(OsuLayout layout, const RunDescription& run) : layout_(std::move(layout)), run_(run) {}

  std::string begin_sweep(std::span<const Series> plan) override {
    const Series& series = plan.front();
    const Operation& operation = *series.operation;
    const bool on_device = !run_.transport.ends_with("mpi") || run_.transport.ends_with("cuda-mpi");
    std::size_t rows = 0;
    for (const Series& each : plan) rows += each.sizes.size();
    std::string title(layout_.program->title);
    if (on_device) title.insert(title.find(' '), "-CUDA");
    std::string text =
        caller_lines(series.method.messaging) +
        (operation.one_sided || has_rates(series) ? "" : "\n") +
        osu_heading(title,
                    fmt::format(", transport {}, {} ranks, {} rows, data checked{}", run_.transport,
                                series.ranks, rows, unprinted_options(series)));
    if (operation.is_nonblocking())
      text += "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n";
    if (operation.one_sided) text += window_lines(series.method.messaging);
    if (has_rates(series)) {
      text += fmt::format(
          "# [ pairs: {} ] [ window size: {} ]\n", series.ranks / 2,
          layout_.varies_window ? "varied" : std::to_string(series.method.messaging.window));
    }
    if (!on_device || operation.is_collective()) return text;
    const auto side = [&](int half) {
      return layout_.half_on_host == half ? "HOST (H)" : "DEVICE (D)";
    };
    return text +
           (operation.one_sided
                ? fmt::format("# Rank 0 Memory on {} and Rank 1 Memory on {}\n", side(0), side(1))
                : fmt::format("# Send Buffer on {} and Receive Buffer on {}\n", side(0), side(1)));
  }

  std::string begin_series(const Series& series) override {
    const bool has_sizes = series.operation->moves_data();
    const bool names_type = series.operation->name != "get_accumulate" || series.type.bytes > 1;
    std::string text = has_sizes ? (names_type ? type_line(series.type) : "") + "# Size    " : "# ";
    for (const Cell& cell : cells_of(series, {}))
      text += text == "# " ? cell.heading : right(cell.heading, cell.width);
    return text + '\n';
  }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const CallResult& result = placements.front();
    note_if_wrong(result);
    std::string text =
        series.operation->moves_data() ? fmt::format("{:<10}", result.size.named_bytes) : "";
    for (const Cell& cell : cells_of(series, result))
      text += right(cell.text, text.empty() ? cell.heading.size() + 2 : cell.width);
    return text + '\n';
  }

  std::string end_series(const Series& /*series*/, const Series* /*next*/) override {
    return std::exchange(errors_, "");
  }

 protected:
  void note_if_wrong(const CallResult& result) {
    if (!(result.wrong() > 0U)) return;
    errors_ +=
        fmt::format("DATA VALIDATION ERROR: osu_{} exited with status 3 on message size {}.\n",
                    layout_.program->name, result.size.named_bytes);
  }

 private:
  [[nodiscard]] std::string caller_lines(const Messaging& messaging) const {
    if (messaging.most_threads() > 0) {
      return fmt::format("# Number of Sender threads: {} \n# Number of Receiver threads: {}\n",
                         messaging.threads[0], messaging.threads[1]);
    }
    if (layout_.forks[0] == 0) return "";
    return fmt::format(
        "# Number of forked processes in sender: {}\n# Number of forked processes in receiver: "
        "{}\n",
        layout_.forks[0], layout_.forks[1]);
  }

  /// What OSU's own lines leave unsaid, for the log readers.
  [[nodiscard]] std::string unprinted_options(const Series& series) const {
    std::string text;
    if (const std::string options = options_of(series).text(); !options.empty())
      text += ", " + options;
    if (series.method.in_place.front()) text += ", in_place";
    if (series.root > 0) text += fmt::format(", root={}", series.root);
    return text;
  }

  [[nodiscard]] bool has_rates(const Series& series) const {
    return layout_.program->on_all_pairs && series.operation->is_windowed();
  }

  [[nodiscard]] std::vector<Cell> metric_cells(const Series& series,
                                               const CallResult& result) const {
    const Operation& operation = *series.operation;
    const CallTimes& times = result.times;
    const double rate_mbs = static_cast<double>(result.size.named_bytes) / times.mean_us;
    if (operation.is_nonblocking()) return overlap_cells(result, layout_.is_full);
    if (has_rates(series) && layout_.shows_message_rate)
      return {real("MB/s", rate_mbs), real("Messages/s", 1e6 / times.mean_us)};
    if (operation.is_windowed())
      return {real(has_rates(series) ? "MB/s" : "Bandwidth (MB/s)", rate_mbs)};
    if (operation.one_sided) return {real("Latency (us)", times.mean_us)};
    if (!layout_.is_full) return {real("Avg Latency(us)", times.mean_us)};
    return {real("Avg Latency(us)", times.mean_us),
            real("Min Latency(us)", times.least_us),
            real("Max Latency(us)", times.most_us),
            {"Iterations", std::to_string(times.iterations), 12}};
  }

  [[nodiscard]] std::vector<Cell> cells_of(const Series& series, const CallResult& result) const {
    std::vector<Cell> cells = metric_cells(series, result);
    const auto [right_word, wrong_word] =
        layout_.is_atomic() ? std::pair("passed", "failed") : std::pair("Pass", "Fail");
    if (layout_.shows_validation)
      cells.push_back({"Validation", result.wrong() == 0U ? right_word : wrong_word});
    const bool as_rates = series.operation->is_windowed();
    std::vector<double> values = result.call_us;
    for (double& value : values)
      value = as_rates ? static_cast<double>(result.size.named_bytes) / value : value;
    std::ranges::sort(values);
    for (const int percent : layout_.percentiles) {
      const std::size_t place = std::max<std::size_t>(values.size() * percent / 100, 1);
      cells.push_back(real(fmt::format("P{} Tail {}", percent, as_rates ? "BW(MB/s)" : "Lat(us)"),
                           values.empty() ? 0 : values[place - 1]));
    }
    return cells;
  }

  OsuLayout layout_;
  const RunDescription& run_;
  std::string errors_;
};

/// A column for each window, so nothing is printed until the last has run.
class WindowsTable final : public OsuTable {
 public:
  using OsuTable::OsuTable;

  std::string begin_series(const Series& /*series*/) override { return ""; }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const CallResult& result = placements.front();
    note_if_wrong(result);
    rates_[type_line(series.type)][result.size.named_bytes].push_back(1e6 / result.times.mean_us);
    return "";
  }

  std::string end_series(const Series& series, const Series* next) override {
    if (next != nullptr) return "";
    std::string text;
    for (const auto& [type, by_size] : std::exchange(rates_, {})) {
      text += "\n# Uni-directional Bandwidth (MB/sec)\n" + type + block(by_size, true) +
              "\n# Message Rate Profile\n" + block(by_size, false);
    }
    return text + OsuTable::end_series(series, next);
  }

 private:
  using Rates =
      std::map<std::uint64_t, std::vector<double>>;  ///< messages a second, by size and window

  static std::string block(const Rates& by_size, bool as_mbs) {
    std::string text = "#      ";
    for (std::size_t column = 0; column < by_size.begin()->second.size(); ++column)
      text += right(std::to_string(1U << column), 12);
    for (const auto& [bytes, rates] : by_size) {
      text += fmt::format("\n{:<7}", bytes);
      for (const double rate : rates)
        text += right(
            fmt::format("{:.2f}", as_mbs ? rate * static_cast<double>(bytes) / 1e6 : rate), 12);
    }
    return text + '\n';
  }

  std::map<std::string, Rates> rates_;  ///< by type
};

}  // namespace

std::string osu_heading(std::string_view title, std::string_view remark) {
  return fmt::format("# OSU MPI{} Test v7.4\n# Measured by nbodymark {}{}\n", title,
                     build_info().version, remark);
}

std::unique_ptr<Table> make_osu_table(const OsuLayout& layout, const RunDescription& run) {
  if (layout.varies_window) return std::make_unique<WindowsTable>(layout, run);
  return std::make_unique<OsuTable>(layout, run);
}

}  // namespace nbodymark
