#include <fmt/chrono.h>
#include <unistd.h>

#include <ctime>
#include <random>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/credentials.hpp"
#include "nbodymark/schema/run_record.hpp"

namespace nbodymark {

RunRecord begin_run_record(const std::vector<std::string>& command) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  RunRecord record{.run_id = fmt::format("{:%Y%m%dT%H%M%SZ}-{:08x}", now, std::random_device()()),
                   .time = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", now),
                   .tuning_variables = tuning_variables(environment)};
  for (std::size_t at = 0; at < command.size(); ++at) {
    // A profiled application may take a secret as the word after its flag.
    const std::string lead =
        at > 0 && command[at - 1].starts_with('-') ? command[at - 1] + ' ' : "";
    const std::string both = without_credentials(lead + command[at]);
    record.command.push_back(both.starts_with(lead) ? both.substr(lead.size())
                                                    : without_credentials(command[at]));
  }
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"}) {
    if (!record.job_id) record.job_id = environment_variable(name);
  }
  return record;
}

}  // namespace nbodymark
