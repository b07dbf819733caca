// Other people's parsers rely on this layout down to its trailing spaces.

#include "src/sweep/frontends/imb/table.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/names.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kCellWidth = 13;

/// A value that fills its cell gets a space before it, rather than running into its neighbour.
std::string cell(std::string_view text) { return fmt::format(" {:>{}}", text, kCellWidth - 1); }
std::string cell(std::uint64_t whole) { return cell(std::to_string(whole)); }
std::string cell(double real) { return cell(fmt::format("{:.2f}", real)); }

std::string rule(std::size_t columns) {
  return '#' + std::string(kCellWidth * columns - 1, '-') + '\n';
}

/// The cells after #repetitions.
std::vector<std::pair<std::string_view, std::string>> metric_cells(const Series& series,
                                                                   const GroupResult& result,
                                                                   std::uint64_t bytes,
                                                                   bool merges_groups) {
  const Operation& operation = *series.operation;
  const CallTimes& times = result.times;
  const std::string rate =
      cell(bytes == 0 ? 0 : operation.imb_messages * static_cast<double>(bytes) / times.most_us);
  if (series.method.overlap != OverlapRule::none) {
    const Overlap overlap = result.overlap.value_or(Overlap());
    if (series.method.overlap == OverlapRule::target)
      return {{"t_pure[usec]", cell(times.most_us)}, {"t_ovrl[usec]", cell(overlap.overall_us)}};
    return {{"t_ovrl[usec]", cell(overlap.overall_us)},
            {"t_pure[usec]", cell(overlap.pure_us)},
            {"t_CPU[usec]", cell(overlap.compute_us)},
            {"overlap[%]", cell(overlap.percent)}};
  }
  if (operation.is_windowed())
    return {{"Mbytes/sec", rate}, {"Msg/sec", cell(fmt::format("{:.0f}", 1e6 / times.most_us))}};
  if ((series.benchmark->ranks == RankRule::two || operation.one_sided) &&
      !operation.is_collective() && !merges_groups)
    return {{"t[usec]", cell(times.most_us)}, {"Mbytes/sec", rate}};
  std::vector<std::pair<std::string_view, std::string>> metrics{
      {"t_min[usec]", cell(times.least_us)},
      {"t_max[usec]", cell(times.most_us)},
      {"t_avg[usec]", cell(times.mean_us)}};
  if (!operation.is_collective()) metrics.emplace_back("Mbytes/sec", rate);
  return metrics;
}

std::string name_of(const Series& series) {
  const bool is_pure =
      series.operation->is_nonblocking() && series.method.overlap == OverlapRule::none;
  std::string name(series.operation->imb_name);
  // IMB-EXT writes Unidir_Put.
  if (const auto at = name.find('_');
      at != std::string::npos && series.method.messaging.fences == Fences::closing_only)
    name[at + 1] = static_cast<char>(std::toupper(name[at + 1]));
  return name + (is_pure ? "_pure" : "");
}

std::string rank_list(std::span<const int> ranks) {
  std::string text;
  for (std::size_t at = 0; at < ranks.size(); ++at)
    text +=
        fmt::format(" {:4}{}", ranks[at], at % 16 == 15 || at + 1 == ranks.size() ? "\n# " : "");
  return text + '\n';
}

class ImbTable final : public Table {
 public:
  ImbTable(const Choices& choices, RunDescription run) : choices_(choices), run_(std::move(run)) {}

  std::string begin_sweep(std::span<const Series> plan) override {
    const std::vector<Reduction>& reductions = choices_.variants.reductions;
    utsname system{};
    uname(&system);
    std::string command = join(run_.record.command, " ");
    std::ranges::replace_if(command, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    std::string text = fmt::format(
        "{0}#    nbodymark {1}, transport {2}, {3} timing\n{0}"
        "# Date                  : {4}\n"
        "# Machine               : {5}\n"
        "# System                : {6}\n"
        "# Release               : {7}\n"
        "# Version               : {8}\n"
        "# MPI Version           : {9}\n"
        "# MPI Thread Environment: \n\n\n"
        "# Calling sequence was: \n\n# {10} \n\n"
        "# Minimum message length in bytes:   {11}\n"
        "# Maximum message length in bytes:   {12}\n#\n"
        "# MPI_Datatype                   :   {13} \n"
        "# MPI_Datatype for reductions    :   {14} \n"
        "# MPI_Op                         :   {15} \n"
        "# Data checked at every size     :   {16}\n#\n\n"
        "# List of Benchmarks to run:\n\n",
        rule(5), build_info().version, run_.transport, choices_.method.timing, run_.record.time,
        system.machine, system.sysname, system.release, system.version, run_.record.mpi_version,
        command, std::ranges::min(run_.sizes), std::ranges::max(run_.sizes),
        type_name(choices_.moved_type, "byte"), type_name(choices_.reduced_type, "float"),
        reductions.size() > 1 ? "all" : row_of(kReductions, reductions.front()).name,
        choices_.method.check_passes > 0 ? "yes" : "no");
    std::string listed;
    for (const Series& series : plan) {
      if (std::exchange(listed, name_of(series)) != name_of(series))
        text += fmt::format("# {}\n", listed);
    }
    return text;
  }

  std::string begin_series(const Series& series) override {
    std::vector<std::string_view> headings;
    if (series.reports_each_group) headings.emplace_back("Group");
    if (series.operation->moves_data()) headings.emplace_back("#bytes");
    headings.emplace_back("#repetitions");
    for (const auto& metric : metric_cells(series, {}, 0, merges_groups(series)))
      headings.push_back(metric.first);

    std::string text =
        fmt::format("\n{}# Benchmarking {}{} \n{}", rule(headings.size()),
                    series.groups > 1 ? "Multi-" : "", name_of(series), members(series));
    if (const int idle = run_.record.ranks - series.all_processes(); idle > 0) {
      text += fmt::format("# ( {} additional process{} waiting in MPI_Barrier)\n", idle,
                          idle > 1 ? "es" : "");
    }
    // The importer finds IMB's own flags in the calling sequence, but not these.
    const CaseOptions& options = series.method.options;
    if (!choices_.types.empty() || choices_.variants.reductions.size() > 1 ||
        choices_.variants.all_roots || series.root > 0 || options.has(Option::blocking) ||
        options.has(Option::aggregated_calls) || options.has(Option::call)) {
      text += fmt::format(
          "# ( type {}, redop {}, root {}{}{} )\n", series.type.name,
          series.operation->reduces ? row_of(kReductions, series.reduction).name : "none",
          series.operation->rooted ? series.root : -1, options == CaseOptions() ? "" : " ",
          options.text());
    }
    text += rule(headings.size());
    if (options.has(Option::mode))
      text += fmt::format("#\n#    MODE: {}AGGREGATE \n#\n",
                          series.method.messaging.aggregates ? "" : "NON-");
    for (const std::string_view heading : headings) text += cell(heading);
    return text + '\n';
  }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const CallResult& result = placements.front();
    const std::uint64_t bytes = result.size.named_bytes;
    const auto line = [&](const GroupResult& own) {
      std::string text =
          (series.operation->moves_data() ? cell(bytes) : "") + cell(own.times.iterations);
      for (const auto& metric : metric_cells(series, own, bytes, merges_groups(series)))
        text += metric.second;
      return text + '\n';
    };
    if (!series.reports_each_group) return line(result);
    std::string text = "\n";
    for (std::uint64_t group = 0; group < result.by_group.size(); ++group)
      text += cell(group) + line(result.by_group[group]);
    return text;
  }

  std::string end_series(const Series& series, const Series* next) override {
    std::string text;
    for (const Size& size : series.too_large) {
      text += cell(size.named_bytes) + "  out-of-mem.; skipped\n";
    }
    return next == nullptr ? text + "\n\n# All processes entering MPI_Finalize\n\n" : text;
  }

 private:
  [[nodiscard]] bool merges_groups(const Series& series) const {
    return choices_.variants.uses_all_ranks && !series.reports_each_group;
  }

  [[nodiscard]] std::string members(const Series& series) const {
    const std::span<const int> order = run_.order;
    if (series.groups > 1) {
      std::string text = fmt::format("# ( {} groups of {} processes each running simultaneous ) \n",
                                     series.groups, series.ranks);
      for (int group = 0; group < series.groups; ++group) {
        text +=
            fmt::format("# Group  {}: {}", group,
                        rank_list(order.subspan(static_cast<std::size_t>(group) * series.processes,
                                                series.processes)));
      }
      return text;
    }
    const auto [rows, columns] = choices_.map.value_or(std::pair(1, 1));
    if (rows == 1 || columns == 1) return fmt::format("# #processes = {} \n", series.ranks);
    std::string text = fmt::format("# #processes = {}; rank order (rowwise): \n", series.ranks);
    for (int row = 0, done = 0; done < series.processes; ++row) {
      const int world = run_.record.ranks;
      const int count =
          std::min(world / rows + (row < world % rows ? 1 : 0), series.processes - done);
      text += "# " + rank_list(order.subspan(std::exchange(done, done + count), count));
    }
    return text;
  }

  [[nodiscard]] std::string_view type_name(const std::optional<DataType>& own,
                                           std::string_view default_type) const {
    if (own) return own->name;
    if (choices_.types.size() > 1) return "all";
    return choices_.types.empty() ? default_type : choices_.types.front().name;
  }

  const Choices& choices_;
  RunDescription run_;
};

}  // namespace

std::unique_ptr<Table> make_imb_table(const Choices& choices, const RunDescription& run) {
  return std::make_unique<ImbTable>(choices, run);
}

}  // namespace nbodymark
