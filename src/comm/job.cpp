#include "nbodymark/comm/job.hpp"

#include <algorithm>
#include <array>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/quantity.hpp"

namespace nbodymark {

Job describe_job(std::span<char*> arguments, const Communicator& world) {
  const Communicator host = world.same_host();
  std::vector<CpuSet> bindings;
  for (const std::string& list : host.all_gather(format_cpu_list(process_cpus()))) {
    bindings.push_back(parse_cpu_list(list));
  }
  return {.command = {arguments.begin(), arguments.end()},
          .world = world,
          .host = host,
          .host_names = world.all_gather(host_name()),
          .host_leaders = world.all_gather(host.min(world.rank())),
          .local_ranks = world.all_gather(host.rank()),
          .cores = HostCores(bindings, cpus_withheld_by_launcher(), read_core_of_cpu())};
}

int Job::hosts_of_first(int ranks) const {
  int hosts = 0;
  for (int rank = 0; rank < ranks; ++rank) hosts += host_leaders[rank] == rank ? 1 : 0;
  return hosts;
}

int Job::local_among_first(int ranks) const {
  return static_cast<int>(
      std::count(host_leaders.begin(), host_leaders.begin() + ranks, host_leaders[world.rank()]));
}

std::string Job::describe(int rank) const {
  return fmt::format("rank {} on {}", rank, host_names.at(rank));
}

std::string Job::slot_name(int rank) const {
  return fmt::format("{}:{}", host_names.at(rank), local_ranks.at(rank));
}

void warn_once(const Job& job, const std::string& warning) {
  const std::uint64_t warned = job.world.sum(std::uint64_t{warning.empty() ? 0U : 1U});
  if (warned == 0) return;
  const int first = job.world.first_rank_where(!warning.empty());
  if (job.world.rank() != first) return;
  print_warning(fmt::format("{}: {}{}", job.host_names[first], warning,
                            warned > 1 ? fmt::format(" (and on {} more)", warned - 1) : ""));
}

void require_memory(const Job& job, double rank_bytes, const std::string& what) {
  std::array host_bytes{rank_bytes};
  job.host.sum(host_bytes);
  job.world.agree([&] {
    if (!job.host.is_root()) return;
    const double available_bytes = available_memory_bytes();
    if (host_bytes[0] <= available_bytes) return;
    throw usage_error(
        "{} needs {} of memory on {}, which has {} available; ask for less, or "
        "spread the ranks over more hosts",
        what, format_bytes(host_bytes[0]), host_name(), format_bytes(available_bytes));
  });
}

}  // namespace nbodymark
