#include "nbodymark/core/text.hpp"
#include "nbodymark/table/aligned.hpp"
#include "src/nbody/run/cases.hpp"
#include "src/nbody/run/preflight.hpp"

namespace nbodymark {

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
