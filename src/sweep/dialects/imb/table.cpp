// Other people's parsers rely on this layout down to its trailing spaces.

#include "src/sweep/dialects/imb/table.hpp"

#include <sys/utsname.h>

#include <algorithm>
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

std::vector<std::string_view> headings_of(const Operation& operation) {
  if (benchmark_of(operation).on_two_ranks)
    return {"#bytes", "#repetitions", "t[usec]", "Mbytes/sec"};
  std::vector<std::string_view> headings{"#repetitions", "t_min[usec]", "t_max[usec]",
                                         "t_avg[usec]"};
  if (operation.moves_data()) headings.insert(headings.begin(), "#bytes");
  if (operation.imb_messages > 0) headings.emplace_back("Mbytes/sec");
  return headings;
}

class ImbTable final : public Table {
 public:
  ImbTable(const Choices& choices, Launch launch) : choices_(choices), launch_(std::move(launch)) {}

  std::string begin_sweep(std::span<const Series> plan) override {
    const std::vector<Reduction>& reductions = choices_.variants.reductions;
    utsname system{};
    uname(&system);
    std::string command = join(launch_.record.command, " ");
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
        rule(5), build_info().version, launch_.transport, choices_.method.timing,
        launch_.record.time, system.machine, system.sysname, system.release, system.version,
        launch_.record.mpi_version, command, std::ranges::min(launch_.sizes),
        std::ranges::max(launch_.sizes), type_name("byte"), type_name("float"),
        reductions.size() > 1 ? "all" : row_of(kReductions, reductions.front()).name,
        choices_.method.check_passes > 0 ? "yes" : "no");
    const Operation* listed = nullptr;
    for (const Series& series : plan) {
      if (std::exchange(listed, series.operation) != series.operation)
        text += fmt::format("# {}\n", listed->imb_name);
    }
    return text;
  }

  std::string begin_series(const Series& series) override {
    const auto headings = headings_of(*series.operation);
    std::string text = fmt::format("\n{}# Benchmarking {} \n# #processes = {} \n",
                                   rule(headings.size()), series.operation->imb_name, series.ranks);
    if (const int idle = launch_.record.ranks - series.processes; idle > 0) {
      text += fmt::format("# ( {} additional process{} waiting in MPI_Barrier)\n", idle,
                          idle > 1 ? "es" : "");
    }
    if (choices_.types.size() > 1 || choices_.variants.reductions.size() > 1 ||
        choices_.variants.all_roots) {
      text += fmt::format(
          "# ( type {}, redop {}, root {} )\n", series.type.name,
          series.operation->reduces ? row_of(kReductions, series.reduction).name : "none",
          series.operation->rooted ? series.root : -1);
    }
    text += rule(headings.size());
    for (const std::string_view heading : headings) text += cell(heading);
    return text + '\n';
  }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const Operation& operation = *series.operation;
    const CallResult& result = placements.front();
    const std::uint64_t bytes = result.size.named_bytes;
    std::string text = operation.moves_data() ? cell(bytes) : "";
    text += cell(result.times.iterations);
    text +=
        series.benchmark->on_two_ranks
            ? cell(result.times.most_us)
            : cell(result.times.least_us) + cell(result.times.most_us) + cell(result.times.mean_us);
    if (operation.imb_messages > 0) {
      text += cell(bytes == 0 ? 0
                              : operation.imb_messages * static_cast<double>(bytes) /
                                    result.times.most_us);
    }
    return text + '\n';
  }

  std::string end_series(const Series& series, const Series* next) override {
    std::string text;
    for (const Size& size : series.too_large) {
      text += cell(size.named_bytes) + "  out-of-mem.; skipped\n";
    }
    return next == nullptr ? text + "\n\n# All processes entering MPI_Finalize\n\n" : text;
  }

 private:
  [[nodiscard]] std::string_view type_name(std::string_view usual) const {
    if (choices_.types.size() > 1) return "all";
    return choices_.types.empty() ? usual : choices_.types.front().name;
  }

  const Choices& choices_;
  Launch launch_;
};

}  // namespace

std::unique_ptr<Table> make_imb_table(const Choices& choices, const Launch& launch) {
  return std::make_unique<ImbTable>(choices, launch);
}

}  // namespace nbodymark
