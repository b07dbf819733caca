#include "src/nbody/results/snapshots.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

std::uint64_t divide_up(std::uint64_t count, std::uint64_t part) {
  return (count + part - 1) / part;
}

/// About the origin.
Vector3 angular_momentum(const Bodies& bodies) {
  Vector3 total{};
  for (const auto& [mass, x, v] : bodies) {
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      total[axis] += mass * (x[next] * v[last] - x[last] * v[next]);
    }
  }
  return total;
}

void add_rows(KeptRun& files, const std::string& moment, const Cells& names, double energy) {
  const Bodies& bodies = files.last_bodies;
  for (std::size_t at = 0; at < bodies.size(); ++at) {
    const auto& [mass, x, v] = bodies[at];
    files.snapshots +=
        fmt::format("{},{},{},{},{},{},{},{},{}{}\n", moment, at + 1, mass, x[0], x[1], x[2], v[0],
                    v[1], v[2], names.empty() ? "" : ',' + text_cell(names[at]));
  }
  const auto [lx, ly, lz] = angular_momentum(bodies);
  files.totals += fmt::format("{},{},{},{},{}\n", moment, energy, lx, ly, lz);
  ++files.snapshot_count;
}

}  // namespace

std::string snapshot_header(const std::optional<UnitSystem>& units) {
  return fmt::format("step,time{},id,{}", units ? " [" + units->time + ']' : "",
                     body_header(units));
}

std::filesystem::path totals_path(const std::filesystem::path& snapshots) {
  return std::filesystem::path(snapshots).replace_extension(".totals.csv");
}

std::uint64_t snapshot_interval(const NbodyOptions& options, std::size_t bodies,
                                std::uint64_t steps) {
  constexpr std::uint64_t kMostRows = 4'000'000;  // some 600 MB, which are held until the end
  constexpr std::uint64_t kDefaultRows = 200'000;
  constexpr std::uint64_t kDefaultSnapshots = 1000;
  const std::uint64_t interval = options.snapshot_every_steps.value_or(
      divide_up(steps, std::clamp<std::uint64_t>(kDefaultRows / bodies, 1, kDefaultSnapshots)));
  const std::uint64_t count = divide_up(steps, interval) + 1;
  if (count > kMostRows / bodies) {
    throw usage_error(
        "--snapshots: {} snapshots of {} bodies pass the limit of {} rows; give a larger --every, "
        "or fewer bodies",
        count, bodies, kMostRows);
  }
  return interval;
}

StateKeeper::StateKeeper(const CaseContext& context, const Preparation& preparation, CaseRun& run)
    : context_(context),
      preparation_(preparation),
      run_(run),
      interval_(context.options.snapshots
                    ? snapshot_interval(context.options, context.shape.bodies, preparation.steps)
                    : preparation.steps) {
  run.simulation.reserve_copies(divide_up(preparation.steps, interval_) + 1);
  run.simulation.keep_copy(copies_++);
}

KeptRun StateKeeper::collect() {
  const Communicator& ranks = context_.ranks;
  const NbodyOptions& options = context_.options;
  KeptRun kept{Bodies(ranks.is_root() ? context_.shape.bodies : 0),
               snapshot_header(context_.source.units()) +
                   (context_.source.names().empty() ? "\n" : ",name\n"),
               fmt::format("{}\n", kTotalsHeader)};
  for (std::size_t copy = options.snapshots ? 0 : copies_ - 1; copy < copies_; ++copy) {
    context_.watchdog.beat();
    run_.simulation.restore_copy(copy);
    const Bodies internal = run_.simulation.bodies();
    Bodies own = internal;
    for (Body& body : own) body = run_.units.to_users(body);
    ranks.gather<Body>(own, kept.last_bodies);
    if (!options.snapshots) continue;

    const Energy energy =
        total_energy(ranks, internal, run_.simulation.pair_sums(), run_.units.physics().gravity);
    if (!kept.fault) kept.fault = energy_fault(options, preparation_, energy);
    if (!ranks.is_root()) continue;
    const double time = options.physics.dt * static_cast<double>(step_of(copy)) + 0.0;  // not −0
    add_rows(kept, fmt::format("{},{:.15g}", step_of(copy), time), context_.source.names(),
             run_.units.energy_to_users(energy.total()));
  }
  return kept;
}

}  // namespace nbodymark
