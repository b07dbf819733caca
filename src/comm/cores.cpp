#include "nbodymark/comm/cores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "nbodymark/core/text.hpp"

namespace nbodymark {

HostCores::HostCores(Topology topology, std::vector<RankStart> ranks, HostAllowance allowance)
    : topology_(std::move(topology)),
      ranks_(std::move(ranks)),
      allowance_(std::move(allowance)),
      shares_(ranks_.size()) {
  for (const RankStart& rank : ranks_) reaches_.push_back(rank.binding);
  pool_ = union_of(reaches_);
  // OpenMP made its places from the binding, so it would not use a wider one.
  if (allowance_.bound_by_default && pinning() != Pinning::openmp && withheld_cores() > 0) {
    pool_ = allowance_.mpirun_cpus;
    std::ranges::fill(reaches_, pool_);
  }
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    const std::vector<int> peers = peers_of(rank);
    if (peers.front() != rank) continue;
    const auto shares = topology_.divide(reaches_[rank], static_cast<int>(peers.size()));
    for (std::size_t at = 0; at < peers.size(); ++at) shares_[peers[at]] = shares[at];
  }
}

int HostCores::share(int rank) const {
  return within_quota(topology_.count(shares_.at(rank)), ranks_.size());
}

int HostCores::cores() const { return within_quota(topology_.count(pool_), 1); }

int HostCores::withheld_cores() const {
  return topology_.count(union_of({pool_, allowance_.mpirun_cpus})) - topology_.count(pool_);
}

std::vector<CpuSet> HostCores::place(int rank, int ranks, int threads) const {
  if (pinning() == Pinning::openmp) return std::vector<CpuSet>(threads);
  const auto busy = std::span(shares_).first(ranks);
  const auto lacks_cores = [&](const CpuSet& cpus) { return topology_.count(cpus) < threads; };
  const auto lacks_cpus = [&](const CpuSet& cpus) { return std::ssize(cpus) < threads; };
  const int current_cpu = ranks_.at(rank).current_cpu;
  if (std::ranges::none_of(busy, lacks_cores)) return pin(shares_[rank], threads, current_cpu);

  // A rank leaves its reach only if others sleep, and only for a core or a CPU for each thread.
  const bool borrows = busy.size() < shares_.size() && (ranks * threads <= topology_.count(pool_) ||
                                                        std::ranges::any_of(busy, lacks_cpus));
  std::vector<int> peers = peers_of(rank);
  std::erase_if(peers, [&](int peer) { return peer >= ranks; });
  const CpuSet& cpus = borrows ? pool_ : reaches_[rank];
  const int index =
      borrows ? rank : static_cast<int>(std::ranges::find(peers, rank) - peers.begin());
  const int sharers = borrows ? ranks : static_cast<int>(peers.size());
  // With too few CPUs, the scheduler evens out the load.
  if (sharers * threads > std::ssize(cpus)) return std::vector(threads, cpus);
  return pin(deal(cpus, index, sharers, threads), threads, current_cpu);
}

std::string HostCores::crowding(const std::vector<CpuSet>& threads) const {
  std::map<CpuSet, int> threads_by_cpus{{union_of(threads), 0}};
  for (const CpuSet& cpus : threads) ++threads_by_cpus[cpus];
  const char* remedy = pinning() == Pinning::openmp
                           ? "bind the ranks apart, or unset OMP_PROC_BIND and OMP_PLACES"
                           : "use fewer ranks or threads";
  std::string shared_cores;
  for (const auto& [cpus, unused] : threads_by_cpus) {
    int confined = 0;
    for (const auto& [others, count] : threads_by_cpus)
      confined += std::ranges::includes(cpus, others) ? count : 0;
    if (confined > std::ssize(cpus)) {
      return fmt::format("oversubscribed: {} threads on CPUs {}, so the times will be too long; {}",
                         confined, format_cpu_list(cpus), remedy);
    }
    if (const int cores = topology_.count(cpus); confined > cores) {
      shared_cores =
          fmt::format("{} threads on {}: some share a core, so each thread will be slower",
                      confined, counted(cores, "core"));
    }
  }
  if (static_cast<double>(threads.size()) <= allowance_.quota_cpus) return shared_cores;
  return fmt::format(
      "oversubscribed: {} under a cgroup's quota of {:g} CPUs, so the times will be too long",
      counted(threads.size(), "thread"), allowance_.quota_cpus);
}

std::string HostCores::crowding(int ranks, int threads) const {
  std::vector<CpuSet> all;
  for (int rank = 0; rank < ranks; ++rank)
    all.insert(all.end(), threads, ranks_.at(rank).first_thread);
  return crowding(all);
}

int HostCores::within_quota(int cores, std::size_t sharers) const {
  const double allowed = allowance_.quota_cpus / static_cast<double>(sharers);
  return std::max(1, static_cast<int>(std::min<double>(cores, allowed)));
}

/// The ranks with the same reach, which divide it.
std::vector<int> HostCores::peers_of(int rank) const {
  std::vector<int> peers;
  for (int other = 0; other < std::ssize(reaches_); ++other) {
    if (reaches_[other] == reaches_[rank]) peers.push_back(other);
  }
  return peers;
}

/// One rank's part of `cpus`: within a neighbourhood if that gives every thread a core, or else
/// across them, or else with cores shared.
CpuSet HostCores::deal(const CpuSet& cpus, int index, int ranks, int threads) const {
  const std::vector<CpuSet> near = topology_.divide(cpus, ranks);
  if (std::ranges::all_of(near,
                          [&](const CpuSet& part) { return topology_.count(part) >= threads; }))
    return near[index];
  const std::vector<CpuSet> cores = topology_.split(cpus, &CpuLocation::core);
  if (ranks * threads <= std::ssize(cores)) return cut_evenly(cores, ranks)[index];
  std::vector<CpuSet> singles;
  for (const CpuSet& core : cores) {
    for (const int cpu : core) singles.push_back({cpu});
  }
  return cut_evenly(singles, ranks)[index];
}

/// With cores to spare, other jobs may be on some, and only the scheduler knows which. So threads
/// keep to the neighbourhood where it started the rank, and are pinned only if they fill it.
std::vector<CpuSet> HostCores::pin(CpuSet cpus, int threads, int current_cpu) const {
  if (pinning() == Pinning::none) return std::vector(threads, cpus);
  const std::vector<CpuSet> near = topology_.neighbourhoods(cpus, threads);
  for (const CpuSet& part : near) {
    if (&part == near.data() || std::ranges::binary_search(part, current_cpu)) cpus = part;
  }
  const std::vector<CpuSet> cores = topology_.split(cpus, &CpuLocation::core);
  if (threads < std::ssize(cores)) return std::vector(threads, cpus);

  std::vector<CpuSet> placement;
  for (std::size_t sibling = 0; std::ssize(placement) < threads; ++sibling) {
    for (const CpuSet& core : cores) {
      if (sibling < core.size()) placement.push_back({core[sibling]});
    }
  }
  placement.resize(threads);
  return placement;
}

}  // namespace nbodymark
