#include "src/nbody/results/saved_bodies.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/input/body_file.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// A file that a flag has the driver write whole.
struct Replaced {
  std::string_view flag;
  fs::path path;
  std::string header;  ///< without units
  std::string_view kind;
};

/// A user's own bodies may have our header too, so the numbers must also be printed as we print
/// them. Whole numbers always are, so a state must have some long ones besides.
bool is_own(const Replaced& output) {
  constexpr std::size_t kSampleBytes = 1 << 16;
  constexpr std::size_t kLongNumberBytes = 14;
  const std::string start = read_start(output.path, kSampleBytes);
  if (start.empty()) return true;
  std::string_view lines = std::string_view(start).substr(0, start.rfind('\n') + 1);
  Cells names;
  for (const std::string_view name : split(take_line(lines), ','))
    names.emplace_back(name.substr(0, name.find(" [")));
  const bool has_names = names.front() == "step" && names.back() == "name";
  if (has_names) names.pop_back();
  if (join(names, ",") != output.header) return false;
  bool has_long_number = false;
  while (!lines.empty()) {
    const std::vector<std::string_view> cells = split(take_line(lines), ',');
    for (std::size_t at = 0; at < cells.size() && !(has_names && at == names.size()); ++at) {
      if (at < names.size() && is_among(names[at], "step time id")) continue;
      if (number_cell(parse_number(cells[at])) != cells[at]) return false;
      has_long_number = has_long_number || cells[at].size() >= kLongNumberBytes;
    }
  }
  return has_long_number || names.front() == "step";
}

std::vector<Replaced> outputs_of(const NbodyOptions& options) {
  std::vector<Replaced> outputs;
  if (const auto& path = options.save_state)
    outputs.push_back({"--save-state", *path, body_header({}), "a saved state"});
  if (const auto& path = options.snapshots) {
    outputs.push_back({"--snapshots", *path, snapshot_header({}), "a file of snapshots"});
    outputs.push_back(
        {"--snapshots", totals_path(*path), std::string(kTotalsHeader), "a file of their totals"});
  }
  return outputs;
}

void require_own(const Replaced& output) {
  require_replaceable(output.path);
  if (is_own(output)) return;
  throw usage_error("{} would overwrite {}, which is not {}; name another file", output.flag,
                    output.path.string(), output.kind);
}

}  // namespace

void require_outputs_free(const NbodyOptions& options) {
  const fs::path& csv = options.session.output.value();
  std::vector<fs::path> taken{csv, run_record_path(csv)};
  for (const Replaced& output : outputs_of(options)) {
    require_own(output);
    for (const fs::path& results : taken) {
      if (!is_same_file(output.path, results)) continue;
      throw usage_error("{} would overwrite the results in {}; name another file", output.flag,
                        results.string());
    }
    taken.push_back(output.path);
  }
}

void SavedBodies::write(const KeptRun& kept, std::uint64_t steps, bool is_right) {
  if (!is_right) {
    for (const auto& path : {options_.save_state, options_.snapshots}) {
      if (path)
        print_warning(
            fmt::format("{} is not written, because the last trial is wrong", path->string()));
    }
    return;
  }
  if (const auto& path = options_.save_state) {
    write_file(*path, format_body_file(kept.last_bodies, units_));
    summary_ += fmt::format("{} has the bodies at {}.\n", path->string(), time_after(steps));
  }
  if (options_.snapshots) write_snapshots(kept, steps);
}

void SavedBodies::write_snapshots(const KeptRun& kept, std::uint64_t steps) {
  const auto& path = options_.snapshots.value();
  if (kept.fault) {
    session_.report_wrong(fmt::format("{} is not written, because {}", path.string(), *kept.fault));
    return;
  }
  write_file(path, kept.snapshots);
  write_file(totals_path(path), kept.totals);
  summary_ += fmt::format("{} has {} snapshots, up to {}; nbodymark-plot draws them.\n",
                          path.string(), kept.snapshot_count, time_after(steps));
}

void SavedBodies::write_file(const fs::path& path, std::string_view text) const {
  session_.watchdog.alone("writing " + path.string(), [&] {
    // Another job may have taken the name during the run.
    for (const Replaced& output : outputs_of(options_)) {
      if (output.path == path) require_own(output);
    }
    replace_file(path, text);
  });
}

std::string SavedBodies::time_after(std::uint64_t steps) const {
  return fmt::format("t = {:.10g}{}, after {} steps",
                     options_.physics.dt * static_cast<double>(steps),
                     units_ ? ' ' + units_->time : "", steps);
}

}  // namespace nbodymark
