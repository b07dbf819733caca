#include "nbodymark/core/text.hpp"
#include "src/power/sources.hpp"

namespace nbodymark {
namespace {

Source first_that_works(const std::vector<Source>& sources) {
  std::vector<std::string> reasons;
  for (const Source& source : sources) {
    if (source.skip_reason.empty()) return source;
    reasons.push_back(source.name + ": " + source.skip_reason);
  }
  return {.skip_reason = join(reasons, "; ")};
}

}  // namespace

// RAPL's psys covers what the maker chose to wire to it, so it does not count as the system.
Survey survey_sensors(const std::filesystem::path& sysfs) {
  return {first_that_works({cray_source(sysfs, "energy"), acpi_source(sysfs)}),
          first_that_works({rapl_source(sysfs, "package"), cray_source(sysfs, "cpu_energy")}),
          first_that_works({rapl_source(sysfs, "dram"), cray_source(sysfs, "memory_energy")}),
          first_that_works({nvml_source(), cray_source(sysfs, "accel#_energy")})};
}

}  // namespace nbodymark
