#include "src/nbody/run/placement.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/comm/thread_team.hpp"

namespace nbodymark {
namespace {

/// The CPUs of each of a rank's threads.
using Placement = std::vector<CpuSet>;

Placement observe(const Placement& planned) {
  Placement seen(planned.size());
  ThreadTeam(planned).run([&](int thread) { seen[thread] = thread_cpus(); });
  return seen;
}

/// Collective. Those of the host's ranks that have threads.
std::vector<Placement> gather(const Communicator& host, const Placement& own) {
  std::vector<std::string> lists(own.size());
  std::ranges::transform(own, lists.begin(), format_cpu_list);
  std::vector<Placement> ranks;
  for (const std::string& text : host.all_gather(join(lists, " "))) {
    if (text.empty()) continue;
    ranks.emplace_back();
    for (const std::string_view list : split(text, ' '))
      ranks.back().push_back(parse_cpu_list(list));
  }
  return ranks;
}

std::string confinement(const Job& job, const Placement& planned, const Placement& seen) {
  CpuSet forbidden;
  std::ranges::set_difference(union_of(planned), union_of(seen), std::back_inserter(forbidden));
  if (forbidden.empty()) return "";
  return fmt::format(
      "the system does not let rank {} use CPUs {}, so its {} have fewer cores than they should; "
      "start that case as one task",
      job.world.rank(), format_cpu_list(forbidden), counted(planned.size(), "thread"));
}

std::string describe(const Job& job, const std::vector<Placement>& ranks, const Placement& all) {
  const HostCores& cores = job.cores;
  const auto widest = [&](Topology::Level level) {
    int most = 0;
    for (const Placement& rank : ranks)
      most = std::max(most, cores.topology().count(union_of(rank), level));
    return most;
  };
  const bool pinned =
      std::ranges::all_of(all, [&](const CpuSet& cpus) { return cpus.size() == 1; });
  std::string text = fmt::format(
      "Threads on {}, in the widest case: {} of {}, {} CPUs {}; a rank spans {} and {}",
      job.host_names[job.world.rank()], counted(ranks.size(), "rank"), ranks.at(0).size(),
      cores.pinning() == Pinning::openmp ? "placed by OpenMP on"
                                         : (pinned ? "pinned to" : "unpinned on"),
      format_cpu_list(union_of(all)), counted(widest(&CpuLocation::socket), "socket"),
      counted(widest(&CpuLocation::numa_domain), "NUMA domain"));
  if (cores.withheld_cores() > 0)
    text += fmt::format("; the binding leaves out {} of mpirun's cores", cores.withheld_cores());
  return text + ".\n";
}

/// Collective. The physical cores that the threads of all hosts can keep busy.
int count_cores(const Job& job, const Placement& on_host) {
  double cores = std::min({static_cast<int>(on_host.size()),
                           job.cores.topology().count(union_of(on_host)), job.cores.cores()});
  if (!job.host.is_root()) cores = 0;
  job.world.sum({&cores, 1});
  return static_cast<int>(cores);
}

}  // namespace

std::string check_placement(const Job& job, std::vector<CaseGroup>& groups) {
  std::set<std::tuple<int, int, bool>> loads;  // the widest last
  for (const CaseGroup& cases : groups) {
    for (const Case& shape : cases)
      loads.emplace(shape.ranks * shape.threads, shape.ranks, shape.backend->kind().on_gpu);
  }

  std::string line;
  for (const auto& [all_threads, ranks, on_gpu] : loads) {
    const CaseRanks case_ranks(job, groups.at(0).at(0).each, ranks);
    if (on_gpu) {  // its ranks stay where they were started
      warn_once(job, job.host.is_root() ? job.cores.crowding(case_ranks.busy_on_host, 1) : "");
      continue;
    }
    const Placement planned =
        case_ranks.has_this_rank
            ? job.cores.place(job.host.rank(), case_ranks.busy_on_host, all_threads / ranks)
            : Placement();
    Placement seen;
    job.world.agree([&] {
      if (!planned.empty()) seen = observe(planned);
    });
    const std::vector<Placement> on_host = gather(job.host, seen);
    Placement all;
    for (const Placement& rank : on_host) all.insert(all.end(), rank.begin(), rank.end());
    warn_once(job, job.host.is_root() ? job.cores.crowding(all) : "");
    warn_once(job, confinement(job, planned, seen));
    if (job.world.is_root()) line = describe(job, on_host, all);
    if (groups[0][0].each != Each::none || is_simulated()) continue;
    const int cores = count_cores(job, all);
    for (CaseGroup& cases : groups) {
      for (Case& shape : cases) {
        if (shape.ranks == ranks && shape.ranks * shape.threads == all_threads &&
            !shape.backend->kind().on_gpu)
          shape.cores = cores;
      }
    }
  }
  return line;
}

}  // namespace nbodymark
