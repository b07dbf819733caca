#include <cstdlib>
#include <map>
#include <set>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/session/session.hpp"

namespace nbodymark {
namespace {

/// The clock at this moment, or 0 where the kernel does not tell.
double cpu_ghz() {
  if (const auto khz = first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq")) {
    return std::strtod(khz->c_str(), nullptr) / 1e6;
  }
  return std::strtod(keyed_value("/proc/cpuinfo", "cpu MHz").value_or("").c_str(), nullptr) / 1e3;
}

/// The first CPU's data caches from L1 up, as the kernel writes them: "48K 2048K".
std::string cache_sizes() {
  std::vector<std::string> sizes;
  for (int index = 0;; ++index) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/", index);
    const auto size = first_line(folder + "size");
    if (!size) return join(sizes, " ");
    if (first_line(folder + "type") != "Instruction") sizes.push_back(*size);
  }
}

/// Slurm gives the path from the top, as in "core.leaf3.n17", and its pattern,
/// "switch.switch.node".
std::string leaf_switch() {
  const std::string address = environment_variable("SLURM_TOPOLOGY_ADDR").value_or("");
  const std::string pattern = environment_variable("SLURM_TOPOLOGY_ADDR_PATTERN").value_or("");
  const auto path = split(address, '.');
  const std::size_t levels = pattern.empty() ? path.size() : split(pattern, '.').size();
  return levels < 2 || levels > path.size() ? "" : std::string(path[levels - 2]);
}

/// A launcher may copy the first host's variables to all, and then they tell nothing.
void forget_copied_slurm_variables(std::vector<HostRecord>& hosts) {
  std::set<std::string> names;
  for (const HostRecord& host : hosts) names.insert(host.slurm_name);
  if (names.size() == hosts.size() || names == std::set<std::string>{""}) return;
  for (HostRecord& host : hosts) host.slurm_name = host.switch_name = "";
}

std::vector<HostRecord> describe_hosts(const Job& job) {
  const bool leads = job.host.is_root();
  const auto models = job.world.all_gather(leads ? cpu_model() : std::string());
  const auto clocks_ghz = job.world.all_gather(leads ? cpu_ghz() : 0);
  const auto caches = job.world.all_gather(leads ? cache_sizes() : std::string());
  const auto slurm_names =
      job.world.all_gather(leads ? environment_variable("SLURMD_NODENAME").value_or("") : "");
  const auto switches = job.world.all_gather(leads ? leaf_switch() : std::string());
  const auto bindings = job.world.all_gather(format_cpu_list(job.cores.binding(job.host.rank())));
  std::vector<HostRecord> hosts;
  std::map<int, std::size_t> host_of_leader;
  for (int rank = 0; job.world.is_root() && rank < job.world.size(); ++rank) {
    if (job.host_leaders[rank] == rank) {
      host_of_leader[rank] = hosts.size();
      hosts.push_back({.name = job.host_names[rank],
                       .cpu = models[rank],
                       .slurm_name = slurm_names[rank],
                       .switch_name = switches[rank]});
      if (clocks_ghz[rank] > 0) hosts.back().cpu_ghz = clocks_ghz[rank];
      for (const std::string_view size : split(caches[rank], ' ')) {
        if (!size.empty()) hosts.back().cache_bytes.push_back(parse_size(size, "a cache's size"));
      }
    }
    hosts[host_of_leader.at(job.host_leaders[rank])].binding[rank] = bindings[rank];
  }
  forget_copied_slurm_variables(hosts);
  return hosts;
}

}  // namespace

RunRecord describe_run(const Job& job) {
  RunRecord record = begin_run_record(job.command);
  record.mpi_version = mpi_library_version();
  record.ranks = job.world.size();
  record.hosts = describe_hosts(job);
  return record;
}

}  // namespace nbodymark
