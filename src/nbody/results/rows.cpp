#include "src/nbody/results/rows.hpp"

#include "nbodymark/nbody/precision.hpp"

namespace nbodymark {

NbodyRow blank_row(const NbodyOptions& options, const BodySource& source, const Case& shape,
                   const Site& site) {
  const BackendKind& kind = shape.backend->kind();
  return {
      .backend = std::string(kind.csv_name),
      .N = shape.bodies,
      .warmup_steps = options.warmup_steps,
      .cpu_threads = shape.threads,
      .mpi_ranks = shape.ranks,
      .precision = std::string(row_of(kPrecisions, shape.precision).name),
      .kernel = std::string(row_of(kKernels, shape.kernel).name),
      .integrator = std::string(options.integrator.name),
      .exchange = std::string(row_of(kExchanges, shape.exchange).name),
      .dt = options.physics.dt,
      .softening = options.physics.softening,
      .gravity = options.physics.gravity,
      .input = source.identity(),
      .isa = shape.isa,
      .device = site.device,
      .host = site.host,
      .hosts = site.hosts,
      .gpus = kind.on_gpu ? shape.ranks : 0,
      .label = options.session.label,
      .copy = site.copy,
      .variant = shape.variant,
      .cores = shape.cores,
  };
}

void add_results(const Job& job, const NbodyOptions& options, const CopyResult& copy,
                 NbodyRow& row) {
  const Preparation& preparation = copy.preparation;
  const Measurement& result = copy.measurement;
  const auto bodies = static_cast<double>(row.N);
  row.steps = preparation.steps;
  row.seconds = result.seconds;
  row.seconds_per_step = result.seconds / static_cast<double>(preparation.steps);
  row.interactions_per_second =
      options.integrator.evaluations_per_step * bodies * (bodies - 1) / row.seconds_per_step;
  if (const auto peak = result.peak_flops) {
    row.peak_gflops = *peak / 1e9;
    row.peak_fraction = row.interactions_per_second * result.flops_per_interaction / *peak;
  }
  row.checksum = preparation.checksum;
  row.force_error = result.force_error;
  row.energy_drift = result.energy_drift;
  row.state_hash = format_hash(result.state_hash);
  if (row.gpus <= 1) {  // GPUs wait for transfers where the host cannot see it
    row.comm_seconds = result.transfer_seconds;
    row.wait_seconds = result.wait_seconds;
    row.slowest_host = job.host_names[result.slowest_rank];
  }
  const TrialPower& power = result.power;
  row.cpu_ghz = power.cpu_ghz;
  row.power_sys = power.watts_per_host[kSystem];
  row.power_cpu = power.watts_per_host[kCpu];
  row.power_mem = power.watts_per_host[kMemory];
  row.power_gpu = power.watts_per_host[kGpu];
  if (power.total_watts) row.energy_joules = *power.total_watts * result.seconds;
  row.status = ok_if(copy.faults.empty());
}

}  // namespace nbodymark
