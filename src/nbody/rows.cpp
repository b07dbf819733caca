#include "nbodymark/nbody/rows.hpp"

#include "nbodymark/nbody/precision.hpp"

namespace nbodymark {

NbodyRow make_row(const CaseContext& context, const Preparation& preparation,
                  const Measurement& result, std::uint64_t trial, const std::string& run_id) {
  const Case& shape = context.shape;
  const NbodyOptions& options = context.options;
  const BackendKind& kind = shape.backend->kind();
  const TrialPower& power = result.power;
  const auto bodies = static_cast<double>(shape.bodies);
  const double seconds_per_step = result.seconds / static_cast<double>(preparation.steps);
  // A GPU waits for transfers where the host cannot see it.
  const bool knows_waits = !kind.on_gpu || shape.ranks == 1;
  return {
      .backend = std::string(kind.csv_name),
      .bodies = shape.bodies,
      .trial = trial,
      .steps = preparation.steps,
      .warmup_steps = options.warmup_steps,
      .seconds = result.seconds,
      .seconds_per_step = seconds_per_step,
      .interactions_per_second =
          options.integrator.evaluations_per_step * bodies * (bodies - 1) / seconds_per_step,
      .checksum = preparation.checksum,
      .cpu_threads = shape.threads,
      .mpi_ranks = shape.ranks,
      .precision = std::string(row_of(kPrecisions, shape.precision).name),
      .kernel = std::string(row_of(kKernels, shape.kernel).name),
      .integrator = std::string(options.integrator.name),
      .exchange = std::string(row_of(kExchanges, shape.exchange).name),
      .dt = options.physics.dt,
      .softening = options.physics.softening,
      .gravity = options.physics.gravity,
      .input = context.source.identity(),
      .isa = shape.isa,
      .device = shape.backend->device_name(),
      .host = context.job.host_names.front(),
      .hosts = context.job.hosts_of_first(shape.ranks),
      .gpus = kind.on_gpu ? shape.ranks : 0,
      .cpu_ghz = power.cpu_ghz,
      .force_error = result.force_error,
      .energy_drift = result.energy_drift,
      .state_hash = result.state_hash,
      .comm_seconds = knows_waits ? std::optional(result.waited_seconds) : std::nullopt,
      .slowest_host = knows_waits ? context.job.host_names[result.slowest_rank] : "",
      .power_sys = power.watts_per_host[kSystem],
      .power_cpu = power.watts_per_host[kCpu],
      .power_mem = power.watts_per_host[kMemory],
      .power_gpu = power.watts_per_host[kGpu],
      .energy_joules =
          power.total_watts ? std::optional(*power.total_watts * result.seconds) : std::nullopt,
      .wrong = !result.faults.empty(),
      .label = options.label,
      .run_id = run_id,
  };
}

}  // namespace nbodymark
