#include <map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/isa_name.hpp"
#include "nbodymark/table/aligned.hpp"
#include "src/nbody/run/cases.hpp"
#include "src/nbody/run/preflight.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {

std::string describe_what_runs(const Job& job, const Backends& backends) {
  std::vector<Cells> table{{"backend", "runs here", "device, or why not"}};
  std::map<std::string, Cells> backends_by_variants;
  for (const auto& backend : backends) {
    const std::string skip_reason =
        shared_skip_reason(job, *backend, backend->kind().distributed || job.world.is_root());
    table.push_back({std::string(backend->kind().name), skip_reason.empty() ? "yes" : "no",
                     skip_reason.empty() ? backend->device_name() : skip_reason});
    if (const std::string names = list_variants(*backend); !names.empty())
      backends_by_variants[names].emplace_back(backend->kind().name);
  }
  std::string variants;
  for (const auto& [names, owners] : backends_by_variants)
    variants += fmt::format("variants of {}: {}\n", join(owners, ", "), names);
  Cells isas = common_isas(job.world);
  for (std::string& isa : isas) isa = isa_for_people(isa);
  return fmt::format("{}\nisa: {}\n{}mpi: {}\njob: {} on {}, with {} on {}\n", aligned_table(table),
                     join(isas, ", "), variants, mpi_library_version(),
                     counted(job.world.size(), "rank"),
                     counted(job.hosts_of_first(job.world.size()), "host"),
                     counted(job.cores.cores(), "core"), job.host_names.front());
}

}  // namespace nbodymark
