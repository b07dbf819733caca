#include "nbodymark/comm/job.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <map>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/cgroup.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "src/comm/mpirun.hpp"

namespace nbodymark {
namespace {

std::vector<RankStart> gather_starts(const Communicator& host) {
  const auto bindings = host.all_gather(format_cpu_list(process_cpus()));
  const auto first_threads = host.all_gather(format_cpu_list(thread_cpus()));
  const auto current_cpus = host.all_gather(sched_getcpu());
  std::vector<RankStart> starts(host.size());
  for (int rank = 0; rank < host.size(); ++rank)
    starts[rank] = {parse_cpu_list(bindings[rank]), parse_cpu_list(first_threads[rank]),
                    current_cpus[rank]};
  return starts;
}

/// The ranks may share one quota, or have one each.
double host_quota_cpus(const Communicator& host) {
  const CpuQuota own = cpu_quota();
  const std::vector<std::string> groups = host.all_gather(own.group);
  const std::vector<double> quotas = host.all_gather(own.cpus);
  std::map<std::string, double> by_group;
  for (int rank = 0; rank < host.size(); ++rank) by_group[groups[rank]] = quotas[rank];
  double cpus = 0;
  for (const auto& [group, quota] : by_group) cpus += quota;
  return cpus;
}

HostCores describe_cores(const char* program, const Communicator& world, const Communicator& host) {
  std::vector<CpuLocation> locations;
  if (host.is_root()) locations = read_cpu_locations();
  host.broadcast(locations);
  Mpirun mpirun = find_mpirun(program);
  host.broadcast(mpirun.cpus);
  const bool flags_seen = world.first_rank_where(mpirun.flags_seen) < world.size();
  const bool unasked = world.first_rank_where(mpirun.user_may_have_bound) == world.size();
  return {Topology(locations),
          gather_starts(host),
          {.mpirun_cpus = mpirun.cpus,
           .bound_by_default = flags_seen && unasked,
           .pinning = pinning_asked(),
           .quota_cpus = host_quota_cpus(host)}};
}

}  // namespace

Job describe_job(std::span<char*> arguments, const Communicator& world) {
  const Communicator host = world.same_host();
  return {.command = {arguments.begin(), arguments.end()},
          .world = world,
          .host = host,
          .host_names = world.all_gather(host_name()),
          .host_leaders = world.all_gather(host.min(world.rank())),
          .local_ranks = world.all_gather(host.rank()),
          .cores = describe_cores(arguments.front(), world, host)};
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

void add_gpus_to_hosts(const Communicator& world, const std::vector<std::string>& own,
                       RunRecord& record) {
  const std::vector<std::string> by_rank = world.all_gather(join(own, "\n"));
  for (HostRecord& host : record.hosts) {
    host.gpus.clear();
    for (const auto& [rank, cpus] : host.binding) {
      for (const std::string_view gpu : split(by_rank[rank], '\n')) {
        if (!gpu.empty()) host.gpus.emplace_back(gpu);
      }
    }
  }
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
        "{} needs {} of memory on {}, which has {} available; use a smaller size, or spread the "
        "ranks over more hosts",
        what, format_bytes(host_bytes[0]), host_name(), format_bytes(available_bytes));
  });
}

}  // namespace nbodymark
