#include "src/health/workers.hpp"

#include <algorithm>
#include <climits>

namespace nbodymark {
namespace {

/// A rank that was started on it and has none yet, or else any that has none, or else the next.
std::vector<int> owners_of(const std::vector<CpuSet>& sockets, const HostCores& cores, int ranks) {
  std::vector<int> owners(sockets.size(), -1);
  for (const bool must_be_near : {true, false}) {
    for (std::size_t at = 0; at < sockets.size(); ++at) {
      for (int rank = 0; rank < ranks && owners[at] < 0; ++rank) {
        const bool is_near =
            std::ranges::find_first_of(sockets[at], cores.binding(rank)) != sockets[at].end();
        if ((is_near || !must_be_near) && std::ranges::count(owners, rank) == 0) owners[at] = rank;
      }
    }
  }
  for (int next = 0; int& owner : owners) owner = owner < 0 ? next++ % ranks : owner;
  return owners;
}

/// The first CPU of each of at most that many cores.
CpuSet one_for_each_core(const Topology& topology, const CpuSet& cpus, int most) {
  CpuSet firsts;
  for (const CpuSet& core : topology.split(cpus, &CpuLocation::core)) {
    if (std::ssize(firsts) < most) firsts.push_back(core.front());
  }
  return firsts;
}

}  // namespace

Workers::Workers(Session& session, bool works)
    : session_(session),
      ranks_(session.job.world.split(works || session.job.host.is_root() ? 0 : -1)),
      host_(session.job.host.split(0, ranks_ ? 0 : 1).value()),
      on_host_(static_cast<int>(host_.sum(std::uint64_t{ranks_ ? 1U : 0U}))) {
  const std::vector<int> by_rank = session.job.world.all_gather(ranks_ ? 1 : 0);
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    if (by_rank[rank] > 0) job_ranks_.push_back(rank);
  }
}

void Workers::run(const std::string& activity, const std::function<void()>& work) const {
  const Communicator& world = session_.job.world;
  Watchdog& watchdog = session_.watchdog;
  watchdog.watch(activity, job_ranks_);
  watchdog.run_on_first(host_, on_host_, [&] {
    work();
    meet();  // a sleeper that woke early would spin on a core that is still timed
  });
  watchdog.watch("finishing " + activity, world.size());
  world.barrier();
}

void Workers::meet() const {
  ranks().barrier();
  session_.watchdog.beat();
}

std::vector<CpuSet> cores_to_check(const HostCores& cores, int rank, int ranks,
                                   bool ranks_are_hosts) {
  const Topology& topology = cores.topology();
  CpuSet own;
  if (ranks_are_hosts) {
    if (cores.own_cpus(rank).empty()) return {cores.binding(rank)};  // more ranks than cores
    int fewest = INT_MAX;
    for (int other = 0; other < ranks; ++other) fewest = std::min(fewest, cores.share(other));
    own = one_for_each_core(topology, cores.own_cpus(rank), fewest);
  } else {
    const std::vector<CpuSet> sockets = topology.split(
        one_for_each_core(topology, cores.pool(), cores.cores()), &CpuLocation::socket);
    const std::vector<int> owners = owners_of(sockets, cores, ranks);
    for (std::size_t at = 0; at < sockets.size(); ++at) {
      if (owners[at] == rank) std::ranges::copy(sockets[at], std::back_inserter(own));
    }
  }
  std::vector<CpuSet> threads;
  for (const int cpu : own) threads.push_back({cpu});
  return threads;
}

}  // namespace nbodymark
