#include "src/nbody/run/trial.hpp"

#include <algorithm>
#include <utility>

#include "nbodymark/comm/clock.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/nbody/precision.hpp"
#include "src/nbody/backends/backend.hpp"
#include "src/nbody/results/snapshots.hpp"
#include "src/nbody/run/breakdown.hpp"
#include "src/nbody/run/case_run.hpp"
#include "src/nbody/verify/force_check.hpp"

namespace nbodymark {
namespace {

/// Lengthens a probe until it takes a tenth of a trial. All ranks see the same times, so they
/// agree.
std::uint64_t calibrate_steps(const CaseContext& context, CaseRun& run, double first_step_seconds) {
  const double trial_seconds = context.options.trial_seconds;
  const double probe_seconds = trial_seconds / 10;
  double steps = 1;
  double seconds = first_step_seconds;
  // The first step is cold, so it stands only where one step fills the trial anyway.
  if (seconds < trial_seconds) {
    run.with_step([&](const Device::Action& step) {
      do {
        steps = std::ceil(steps * std::min(1.2 * probe_seconds / seconds, 10.0));
        seconds = probe_steps(context.ranks, *run.device, step, static_cast<std::uint64_t>(steps));
      } while (seconds < probe_seconds);
    });
  }
  return static_cast<std::uint64_t>(std::max(1.0, std::round(trial_seconds * steps / seconds)));
}

std::vector<std::string> find_faults(const CaseContext& context, const Snapshot& state,
                                     const ForceCheck& forces, const Virial& virial,
                                     const Energy& energy) {
  const int unsound = first_rank_not_finite(context.ranks, state);
  if (unsound < context.ranks.size()) {
    return {
        fmt::format("{} holds values that are not finite; if bodies collided, use more "
                    "--softening or a shorter --dt",
                    context.job.describe(context.case_ranks.ranks[unsound]))};
  }
  std::vector<std::string> faults;
  if (const auto& miss = forces.worst_miss) {
    faults.push_back(fmt::format(
        "the forces on {} of {} sampled bodies are wrong; the worst is body {}, of {}, "
        "which is off "
        "by {:.1e} where rounding allows {:.1e}",
        forces.misses, forces.sampled, miss->body + 1,
        context.job.describe(context.case_ranks.ranks[miss->rank]), miss->error, miss->tolerance));
  }
  const double gap = std::abs(virial.value - energy.pair_virial);
  if (!std::isfinite(gap) || gap > forces.relative_tolerance * virial.scale) {
    faults.push_back(
        fmt::format("the virial of all the forces is off by {:.1e} where rounding allows {:.1e}",
                    gap / virial.scale, forces.relative_tolerance));
  }
  return faults;
}

/// Then a trial ends where the checksum is taken, so the preparation need not take that step too.
bool is_one_step(const NbodyOptions& options) {
  return options.steps == 1 && options.warmup_steps == 0;
}

void set_checksum(Preparation& preparation, const Case& shape, const Units& units,
                  const Virial& virial, const ForceCheck& forces) {
  preparation.checksum = units.energy_to_users(virial.value);
  preparation.checksum_tolerance =
      units.energy_to_users(forces.relative_tolerance * virial.scale +
                            16 * unit_roundoff(shape.precision) * virial.position_scale);
}

}  // namespace

double preparing_allowance_seconds(const NbodyOptions& options, const Case& shape) {
  // Far below what the slowest kernel should do on any GPU or core.
  const double fewest_pairs_per_second = shape.backend->kind().on_gpu ? 1e9 : 1e7 * shape.threads;
  const auto bodies = static_cast<double>(shape.bodies);
  const double evaluations = options.integrator.evaluations_per_step + 4;
  return options.trial_seconds +
         evaluations * bodies * bodies / shape.ranks / fewest_pairs_per_second;
}

Preparation prepare_case(const CaseContext& context, std::uint64_t steps) {
  context.watchdog.watch("preparing " + context.shape.describe(), context.case_ranks.ranks,
                         preparing_allowance_seconds(context.options, context.shape));
  const Stopwatch preparing;
  CaseRun run(context, !is_one_step(context.options));
  const Physics& physics = run.units.physics();
  Preparation found{.initial_energy = total_energy(context.ranks, run.simulation.initial_bodies(),
                                                   run.simulation.pair_sums(), physics.gravity)};
  // A user who has raised the bound on the energy accepts rough orbits.
  if (context.options.max_drift && *context.options.max_drift <= kDefaultMaxDrift) {
    found.passage =
        find_close_passage(context.ranks, run.simulation.initial_bodies(),
                           context.shape.partition().begin(context.ranks.rank()), physics);
  }
  if (is_one_step(context.options)) {
    found.steps = 1;
    // No kernel takes twenty times as long as the pair sums have.
    found.quiet_seconds = 20 * (context.options.integrator.evaluations_per_step + 4) *
                          context.ranks.max(preparing.seconds());
    return found;
  }
  found.step_seconds = probe_steps(context.ranks, *run.device, [&] { run.simulation.step(); }, 1);

  const Snapshot state = run.simulation.snapshot();
  set_checksum(found, context.shape, run.units, total_virial(context.ranks, state),
               check_forces(context.ranks, context.shape.partition(), state, physics, 0));
  found.quiet_seconds = 4 * context.ranks.max(preparing.seconds());
  found.steps = steps > 0 ? steps : calibrate_steps(context, run, found.step_seconds);
  if (context.shape.backend->kind().on_gpu) {  // which queues a whole trial, and then waits
    found.quiet_seconds +=
        4 * found.step_seconds * static_cast<double>(found.steps + context.options.warmup_steps);
  }
  return found;
}

std::optional<std::string> energy_fault(const NbodyOptions& options, const Preparation& preparation,
                                        const Energy& energy) {
  const double error = energy_error(preparation.initial_energy, energy);
  if (!options.max_drift || error <= *options.max_drift) {
    const ClosePassage& passage = preparation.passage;
    if (passage.by_step > static_cast<double>(preparation.steps)) return std::nullopt;
    return fmt::format(
        "body {} passes the central mass in {:.2g} of a step, so its orbit is wrong. Use a --dt "
        "well under {:.2g}, or --softening; a --max-drift over {} accepts rough orbits",
        passage.body + 1, passage.duration_in_steps,
        passage.duration_in_steps * std::abs(options.physics.dt), kDefaultMaxDrift);
  }
  return fmt::format(
      "the energy changed by {:.4g}%, which is over the bound of {:g}%, so the orbits are wrong. "
      "Use "
      "a shorter --dt than {:g}, or --softening where bodies pass close; --max-drift raises the "
      "bound",
      100 * error, 100 * *options.max_drift, std::abs(options.physics.dt));
}

TrialResult run_trial(const CaseContext& context, Preparation& preparation, std::uint64_t trial,
                      KeptRun* kept) {
  const Communicator& ranks = context.ranks;
  context.watchdog.watch(fmt::format("trial {} of {}", trial, context.shape.describe()),
                         context.case_ranks.ranks, preparation.quiet_seconds);
  CaseRun run(context);
  Measurement result;
  Breakdown breakdown(run.simulation, preparation.steps);
  std::optional<StateKeeper> keeper;
  if (kept != nullptr) keeper.emplace(context, preparation, run);
  const ClockCheck clocks;
  run.with_step([&](const Device::Action& plain_step) {
    const Device::Action keeping_step = [&] { plain_step(), keeper->count_step(); };
    const Device::Action& step = keeper ? keeping_step : plain_step;
    for (std::uint64_t done = 0; done < context.options.warmup_steps; ++done) step();
    run.device->drain();
    ranks.barrier();
    context.power.prepare(ranks, context.shape);
    const double seconds = time_steps(
        ranks, *run.device, [&] { step(), breakdown.count_step(); }, preparation.steps,
        [&] { context.power.start(), breakdown.start(); });
    context.power.stop();
    breakdown.reduce(context, seconds, result);
    if (is_simulated()) return;
    result.peak_flops = measure_peak_flops(ranks, *run.device);
    result.flops_per_interaction =
        flops_per_interaction(context.shape.kernel, run.device->weight_flops());
  });
  clocks.verify();
  result.power = context.power.result(ranks, context.shape);

  const Physics& physics = run.units.physics();
  const Partition partition = context.shape.partition();
  Snapshot state = run.simulation.snapshot();
  const Energy energy =
      total_energy(ranks, state.bodies, run.simulation.pair_sums(), physics.gravity);
  const ForceCheck forces = check_forces(ranks, partition, state, physics, trial);
  result.force_error = forces.error;
  const Virial virial = total_virial(ranks, state);
  if (is_one_step(context.options))
    set_checksum(preparation, context.shape, run.units, virial, forces);
  std::vector<std::string> faults = find_faults(context, state, forces, virial, energy);
  if (!std::isfinite(preparation.checksum)) faults.emplace_back("the checksum is not finite");
  if (const auto fault = energy_fault(context.options, preparation, energy);
      fault && faults.empty())
    faults.push_back(*fault);
  if (const double initial = preparation.initial_energy.total(); initial != 0) {
    result.energy_drift = std::abs((energy.total() - initial) / initial);
  }
  for (Body& body : state.bodies) body = run.units.to_users(body);
  result.state_hash = state_hash(ranks, state.bodies, partition.begin(ranks.rank()));
  if (keeper) *kept = keeper->collect();
  return {result, std::move(faults)};
}

}  // namespace nbodymark
