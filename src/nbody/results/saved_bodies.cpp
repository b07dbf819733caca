#include "src/nbody/results/saved_bodies.hpp"

#include "nbodymark/table/text_file.hpp"
#include "src/nbody/input/body_file.hpp"

namespace nbodymark {

void SavedBodies::write_state(const Bodies& bodies, std::uint64_t steps, bool is_right) {
  const auto& path = options_.save_state.value();
  if (!is_right) {
    print_warning(fmt::format("{} is not written, because the last trial is wrong", path.string()));
    return;
  }
  write(path, format_body_file(bodies));
  summary_ += fmt::format("{} has the bodies at {}", path.string(), time_after(steps));
  summary_ += options_.warmup_steps == 0
                  ? ".\n"
                  : fmt::format(", of which {} warmed up; --warmup 0 leaves those out.\n",
                                options_.warmup_steps);
}

void SavedBodies::write_snapshots(const Snapshots& files, std::uint64_t steps) {
  const auto& path = options_.snapshots.value();
  if (!files.is_right) {
    session_.report_wrong(fmt::format(
        "{} is not written, because the forces at the end of its run are wrong", path.string()));
    return;
  }
  write(path, files.bodies);
  write(totals_path(path), files.totals);
  summary_ += fmt::format("{} has {} snapshots, up to {}; nbodymark-plot draws them.\n",
                          path.string(), files.count, time_after(steps));
}

void SavedBodies::write(const std::filesystem::path& path, std::string_view text) const {
  session_.watchdog.alone("writing " + path.string(), [&] { replace_file(path, text); });
}

std::string SavedBodies::time_after(std::uint64_t steps) const {
  return fmt::format("t = {:.10g}, after {} steps",
                     options_.physics.dt * static_cast<double>(steps), steps);
}

}  // namespace nbodymark
