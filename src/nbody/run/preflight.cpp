#include "src/nbody/run/preflight.hpp"

#include "nbodymark/core/machine.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/results/snapshots.hpp"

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

/// A file that a flag has the driver write whole.
struct Replaced {
  std::string_view flag;
  fs::path path;
  std::string_view header;
  std::string_view kind;
};

/// Each may replace an earlier file of its own kind, and nothing else.
void require_outputs_free(const NbodyOptions& options) {
  std::vector<Replaced> outputs;
  if (const auto& path = options.save_state)
    outputs.push_back({"--save-state", *path, kSavedStateHeader, "a saved state"});
  if (const auto& path = options.snapshots) {
    outputs.push_back({"--snapshots", *path, kSnapshotHeader, "a file of snapshots"});
    outputs.push_back({"--snapshots", totals_path(*path), kTotalsHeader, "a file of their totals"});
  }
  const fs::path& csv = options.session.output.value();
  std::vector<fs::path> taken{csv, run_record_path(csv)};
  for (const auto& [flag, path, header, kind] : outputs) {
    require_replaceable(path);
    if (const auto line = first_line(path); line && !line->empty() && !line->starts_with(header))
      throw usage_error("{} would overwrite {}, which is not {}; name another file", flag,
                        path.string(), kind);
    for (const fs::path& results : taken) {
      if (!is_same_file(path, results)) continue;
      throw usage_error("{} would overwrite the results in {}; name another file", flag,
                        results.string());
    }
    taken.push_back(path);
  }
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
