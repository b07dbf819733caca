#include "src/nbody/results/snapshots.hpp"

#include <algorithm>

#include "src/nbody/run/case_run.hpp"
#include "src/nbody/verify/force_check.hpp"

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

void add_rows(Snapshots& files, const std::string& moment, const Bodies& bodies, double energy) {
  std::size_t id = 0;
  for (const auto& [mass, x, v] : bodies) {
    files.bodies += fmt::format("{},{},{},{},{},{},{},{},{}\n", moment, ++id, mass, x[0], x[1],
                                x[2], v[0], v[1], v[2]);
  }
  const auto [lx, ly, lz] = angular_momentum(bodies);
  files.totals += fmt::format("{},{},{},{},{}\n", moment, energy, lx, ly, lz);
  ++files.count;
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

Snapshots take_snapshots(const CaseContext& context, const Preparation& preparation) {
  const Communicator& ranks = context.ranks;
  const std::uint64_t interval =
      snapshot_interval(context.options, context.shape.bodies, preparation.steps);
  context.watchdog.watch("the snapshots of " + context.shape.describe(), context.case_ranks.ranks,
                         preparation.quiet_seconds);
  CaseRun run(context);
  const Physics& physics = run.units.physics();
  Snapshots files{snapshot_header(context.source.units()) + '\n',
                  fmt::format("{}\n", kTotalsHeader)};
  Bodies all(ranks.is_root() ? context.shape.bodies : 0);
  const auto take_steps = [&](std::uint64_t steps) {
    run.with_step([&](const Device::Action& step) {
      for (std::uint64_t done = 0; done < steps; ++done) step();
    });
  };
  for (std::uint64_t done = 0;;) {
    Snapshot state = run.simulation.snapshot();
    const Energy energy =
        total_energy(ranks, state.bodies, run.simulation.pair_sums(), physics.gravity);
    if (!files.fault) files.fault = energy_fault(context.options, preparation, energy);
    if (done == preparation.steps &&
        (first_rank_not_finite(ranks, state) < ranks.size() ||
         check_forces(ranks, context.shape.partition(), state, physics, 0).worst_miss))
      files.fault = "the forces at the end of its run are wrong";
    for (Body& body : state.bodies) body = run.units.to_users(body);
    ranks.gather<Body>(state.bodies, all);
    if (ranks.is_root()) {
      const double time = context.options.physics.dt * static_cast<double>(done) + 0.0;  // not −0
      add_rows(files, fmt::format("{},{:.15g}", done, time), all,
               run.units.energy_to_users(energy.total()));
    }
    if (done == preparation.steps) break;

    const std::uint64_t steps = std::min(interval, preparation.steps - done);
    take_steps(steps);
    done += steps;
  }
  take_steps(context.options.warmup_steps);
  Bodies last = run.simulation.snapshot().bodies;
  for (Body& body : last) body = run.units.to_users(body);
  files.state_hash = state_hash(ranks, last, context.shape.partition().begin(ranks.rank()));
  return files;
}

}  // namespace nbodymark
