#include "src/nbody/resume.hpp"

#include <algorithm>
#include <array>

#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/append_file.hpp"
#include "nbodymark/table/table_reader.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

// Not the host, unless it has a copy of its own: a job that is queued again lands on other nodes.
constexpr std::array kSettings{"backend",   "N",       "warmup_steps", "cpu_threads", "mpi_ranks",
                               "precision", "kernel",  "integrator",   "exchange",    "dt",
                               "softening", "gravity", "input",        "isa",         "device",
                               "hosts",     "label",   "copy"};

/// Rows under this program's header.
class Rows : public TableReader {
 public:
  Rows(std::string_view text, const std::string& name)
      : TableReader(text, name, [](const Cells& names) {
          return std::ranges::count(names, "state_hash") > 0;
        }) {}

  [[nodiscard]] std::size_t column(std::string_view name) const {
    return std::ranges::find(header(), name) - header().begin();
  }
  [[nodiscard]] const std::string& cell(std::string_view name) const {
    return row().at(column(name));
  }

  [[nodiscard]] std::string settings() const {
    std::string text;
    for (const std::string_view name : kSettings) {
      const auto number = name == "label" ? std::nullopt : parse_number(cell(name));
      text.append(number ? number_cell(number) : cell_text(cell(name))).push_back('\0');
    }
    return text;
  }

  std::uint64_t count(std::string_view name) {
    const double value = number(column(name));
    if (value < 1 || value > 1e15) throw error_at(line(), fmt::format("{} is out of range", name));
    return static_cast<std::uint64_t>(value);
  }
};

}  // namespace

std::string trial_length(const NbodyOptions& options) {
  return options.steps ? fmt::format("{} steps", *options.steps)
                       : fmt::format("{} s", options.trial_seconds);
}

EarlierRows::EarlierRows(const NbodyOptions& options) {
  if (!options.resume || !std::filesystem::is_regular_file(options.output)) return;
  AppendFile::check(options.output, nbody_csv_header());
  const std::string name = options.output.string();
  const std::string text = read_text_file(options.output);
  const auto launches = read_earlier_launches(run_record_path(options.output));
  Rows rows(text, name);
  while (rows.next([&](std::size_t line) {
    print_warning(fmt::format("{}:{}: this row is cut short, and does not count", name, line));
  })) {
    const std::uint64_t steps = rows.count("steps");
    // A row does not say what --seconds was, but its run record does, if that is still there.
    const auto launch = launches.find(rows.cell("run_id"));
    const bool known = launch != launches.end();
    if (options.steps ? steps != *options.steps
                      : known && launch->second.trial_length != trial_length(options))
      continue;
    EarlierTrials& earlier = by_settings_[rows.settings()];
    if (earlier.steps != steps)  // the latest launch's calibration stands
      earlier = {.steps = steps, .any_wrong = earlier.any_wrong};
    earlier.trials.insert(rows.count("trial"));
    if (rows.cell("status") != "ok") {
      earlier.any_wrong = true;
    } else if (known && launch->second.same_build) {
      earlier.state_hash = rows.cell("state_hash");
    }
  }
}

EarlierTrials EarlierRows::of(const NbodyRow& blank) const {
  if (by_settings_.empty()) return {};
  const std::string text = nbody_csv_header() + '\n' + csv_line(blank) + '\n';
  Rows rows(text, "");
  rows.next();
  const auto found = by_settings_.find(rows.settings());
  return found == by_settings_.end() ? EarlierTrials{} : found->second;
}

}  // namespace nbodymark
