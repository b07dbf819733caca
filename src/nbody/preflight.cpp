#include "nbodymark/nbody/preflight.hpp"

#include <set>
#include <utility>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/nbody/cpu_device.hpp"
#include "nbodymark/nbody/simulation.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/aligned.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

double host_bytes_needed(const Job& job, const NbodyOptions& options, const Case& shape) {
  if (!Crew(job, shape.each, shape.ranks).has_this_rank) return 0;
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
      require_state_path(*options.save_state, options.output);
    for (const CaseGroup& group : groups) {
      source.require_runnable(group.at(0).bodies, options.physics, group.at(0).precision);
    }
  });
  for (const CaseGroup& group : groups) {
    for (const Case& shape : group) {
      require_memory(job, host_bytes_needed(job, options, shape), shape.describe());
      if (!shape.backend->kind().on_gpu) continue;
      job.world.agree([&] {
        if (Crew(job, shape.each, shape.ranks).has_this_rank)
          shape.backend->require_device_memory(shape);
      });
    }
  }
  std::set<std::pair<int, int>> loads;
  for (const Case& shape : groups.at(0)) loads.emplace(shape.ranks, shape.threads);
  for (const auto& [ranks, threads] : loads) {
    warn_once(job, job.host.is_root()
                       ? job.cores.crowding(Crew(job, options.each, ranks).busy_on_host, threads)
                       : "");
  }
}

std::string describe_what_runs(const Job& job, const Backends& backends) {
  std::vector<Cells> table{{"backend", "runs here", "on, or why not"}};
  for (const auto& backend : backends) {
    const std::string obstacle =
        shared_obstacle(job, *backend, backend->kind().distributed || job.world.is_root());
    table.push_back({std::string(backend->kind().name), obstacle.empty() ? "yes" : "no",
                     obstacle.empty() ? backend->device_name() : obstacle});
  }
  return fmt::format("{}\nisa: {}\nmpi: {}\njob: {} rank(s) on {} host(s), with {} core(s) on {}\n",
                     aligned_table(table), join(common_isas(job.world), ", "),
                     mpi_library_version(), job.world.size(), job.hosts_of_first(job.world.size()),
                     job.cores.cores(), job.host_names.front());
}

}  // namespace nbodymark
