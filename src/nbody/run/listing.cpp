#include <map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/aligned.hpp"
#include "src/nbody/run/cases.hpp"
#include "src/nbody/run/preflight.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {

std::string describe_what_runs(const Job& job, const Backends& backends) {
  std::vector<Cells> table{{"backend", "runs here", "on, or why not"}};
  std::map<std::string, Cells> backends_by_variants;
  for (const auto& backend : backends) {
    const std::string obstacle =
        shared_obstacle(job, *backend, backend->kind().distributed || job.world.is_root());
    table.push_back({std::string(backend->kind().name), obstacle.empty() ? "yes" : "no",
                     obstacle.empty() ? backend->device_name() : obstacle});
    if (const std::string names = list_variants(*backend); !names.empty())
      backends_by_variants[names].emplace_back(backend->kind().name);
  }
  std::string variants;
  for (const auto& [names, owners] : backends_by_variants)
    variants += fmt::format("variants of {}: {}\n", join(owners, ", "), names);
  return fmt::format(
      "{}\nisa: {}\n{}mpi: {}\njob: {} rank(s) on {} host(s), with {} core(s) on {}\n",
      aligned_table(table), join(common_isas(job.world), ", "), variants, mpi_library_version(),
      job.world.size(), job.hosts_of_first(job.world.size()), job.cores.cores(),
      job.host_names.front());
}

}  // namespace nbodymark
