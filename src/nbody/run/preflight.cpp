#include "src/nbody/run/preflight.hpp"

#include "nbodymark/core/machine.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/results/saved_bodies.hpp"

namespace nbodymark {
namespace {

double host_bytes_needed(const Job& job, const NbodyOptions& options, const Case& shape,
                         bool is_last) {
  if (!CaseRanks(job, shape.each, shape.ranks).has_this_rank) return 0;
  const Partition partition = shape.partition();
  double bytes = Simulation::host_bytes(partition);
  if (!shape.backend->kind().on_gpu) {
    bytes += Simulation::device_bytes(partition) + exchange_bytes(shape.exchange, partition) +
             cpu_scratch_bytes({shape.precision, shape.kernel}, partition.count(0), shape.threads);
  }
  if (is_last && options.snapshots && options.steps && !shape.backend->kind().on_gpu) {
    const auto copies =
        *options.steps / snapshot_interval(options, shape.bodies, *options.steps) + 2;
    bytes += 2.0 * static_cast<double>(copies * partition.vector_bytes());
  }
  constexpr double kSavedBodyBytes = 400;  // the body, and its text in a string that grows
  if (options.save_state && job.world.is_root())
    bytes += kSavedBodyBytes * static_cast<double>(shape.bodies);
  return bytes;
}

}  // namespace

void preflight(const Job& job, const NbodyOptions& options, const BodySource& source,
               const std::vector<CaseGroup>& groups) {
  job.world.agree([&] {
    if (job.world.is_root()) require_outputs_free(options);
    if (options.snapshots)
      snapshot_interval(options, groups.back().back().bodies, options.steps.value_or(1));
    for (const CaseGroup& group : groups) {
      source.require_runnable(group.at(0).bodies, options.physics, group.at(0).precision);
      for (const Case& shape : group) shape.backend->require_variant_fits(shape, source);
    }
  });
  for (const CaseGroup& group : groups) {
    for (const Case& shape : group) {
      require_memory(job, host_bytes_needed(job, options, shape, &shape == &groups.back().back()),
                     shape.describe());
      if (!shape.backend->kind().on_gpu) continue;
      job.world.agree([&] {
        if (CaseRanks(job, shape.each, shape.ranks).has_this_rank)
          shape.backend->require_device_memory(shape);
      });
    }
  }
}

}  // namespace nbodymark
