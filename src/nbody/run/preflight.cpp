#include "src/nbody/run/preflight.hpp"

#include "nbodymark/core/machine.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/engine/simulation.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

double host_bytes_needed(const Job& job, const NbodyOptions& options, const Case& shape) {
  if (!CaseRanks(job, shape.each, shape.ranks).has_this_rank) return 0;
  const Partition partition = shape.partition();
  double bytes = Simulation::host_bytes(partition);
  if (!shape.backend->kind().on_gpu) {
    bytes += Simulation::device_bytes(partition) + exchange_bytes(shape.exchange, partition) +
             cpu_scratch_bytes({shape.precision, shape.kernel}, partition.count(0), shape.threads);
  }
  constexpr double kSavedBodyBytes = 400;  // the body, and its text in a string that grows
  if (options.save_state && job.world.is_root())
    bytes += kSavedBodyBytes * static_cast<double>(shape.bodies);
  return bytes;
}

void require_state_path(const fs::path& state, const fs::path& csv) {
  require_replaceable(state);
  if (const auto line = first_line(state);
      line && !line->empty() && !line->starts_with(kSavedStateHeader)) {
    throw usage_error(
        "--save-state would overwrite {}, which is not a saved state; name another file",
        state.string());
  }
  for (const fs::path& results : {csv, run_record_path(csv)}) {
    if (fs::weakly_canonical(fs::absolute(state)) != fs::weakly_canonical(fs::absolute(results)))
      continue;
    throw usage_error("--save-state would overwrite the results in {}; name another file",
                      results.string());
  }
}

}  // namespace

void preflight(const Job& job, const NbodyOptions& options, const BodySource& source,
               const std::vector<CaseGroup>& groups) {
  job.world.agree([&] {
    if (options.save_state && job.world.is_root())
      require_state_path(*options.save_state, options.session.output.value());
    for (const CaseGroup& group : groups) {
      source.require_runnable(group.at(0).bodies, options.physics, group.at(0).precision);
    }
  });
  for (const CaseGroup& group : groups) {
    for (const Case& shape : group) {
      require_memory(job, host_bytes_needed(job, options, shape), shape.describe());
      if (!shape.backend->kind().on_gpu) continue;
      job.world.agree([&] {
        if (CaseRanks(job, shape.each, shape.ranks).has_this_rank)
          shape.backend->require_device_memory(shape);
      });
    }
  }
}

}  // namespace nbodymark
