#include "nbodymark/comm/cores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "nbodymark/core/text.hpp"

namespace nbodymark {

std::string format_cpu_list(const CpuSet& cpus) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    runs.push_back(last == first ? std::to_string(cpus[first])
                                 : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(runs, ",");
}

CpuSet parse_cpu_list(std::string_view list) {
  CpuSet cpus;
  for (const std::string_view run : split(trim(list), ',')) {
    if (run.empty()) continue;
    const auto ends = split(run, '-');
    const int last = std::stoi(std::string(ends.back()));
    for (int cpu = std::stoi(std::string(ends.front())); cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

HostCores::HostCores(std::vector<CpuSet> bindings, const WithheldCpus& withheld,
                     std::map<int, int> core_of_cpu)
    : bindings_(std::move(bindings)),
      core_of_cpu_(std::move(core_of_cpu)),
      shares_(bindings_.size()) {
  std::set<int> bound;
  for (const CpuSet& binding : bindings_) bound.insert(binding.begin(), binding.end());
  const bool widen = withheld.by_default && std::ranges::any_of(withheld.cpus, [&](int cpu) {
                       return !bound.contains(cpu);
                     });

  // Ranks with one and the same binding divide its cores, each taking neighbouring ones.
  std::map<CpuSet, std::vector<std::size_t>> ranks_by_binding;
  for (std::size_t rank = 0; rank < bindings_.size(); ++rank) {
    ranks_by_binding[widen ? withheld.cpus : bindings_[rank]].push_back(rank);
  }
  for (const auto& [cpus, ranks] : ranks_by_binding) {
    std::map<int, CpuSet> cpus_by_core;
    for (const int cpu : cpus) cpus_by_core[core_of(cpu)].push_back(cpu);
    std::size_t index = 0;
    for (const auto& [core, siblings] : cpus_by_core) {
      CpuSet& share = shares_[ranks[index++ * ranks.size() / cpus_by_core.size()]];
      share.insert(share.end(), siblings.begin(), siblings.end());
    }
  }

  std::set<int> pooled;
  const auto add_to_pool = [&](const CpuSet& cpus) {
    for (const int cpu : cpus) {
      if (pooled.insert(cpu).second) pool_.push_back(cpu);
    }
  };
  std::ranges::for_each(shares_, add_to_pool);
  add_to_pool(withheld.cpus);
}

int HostCores::share(int rank) const { return std::max(1, count_cores(shares_.at(rank))); }

std::vector<CpuSet> HostCores::place(int rank, int ranks, int threads) const {
  const bool own = shares_suffice(ranks, threads);
  const CpuSet& cpus = own ? shares_.at(rank) : pool_;
  const int wanted = own ? threads : ranks * threads;
  const int first = own ? 0 : rank * threads;
  // With cores to spare, other jobs may be on some, and only the scheduler knows which. With too
  // few CPUs, it evens out the load.
  std::vector<CpuSet> placement(threads, cpus);
  if (wanted >= count_cores(cpus) && wanted <= std::ssize(cpus)) {
    const CpuSet order = cores_first(cpus);
    for (int thread = 0; thread < threads; ++thread) placement[thread] = {order[first + thread]};
  }
  return placement;
}

std::string HostCores::crowding(int ranks, int threads) const {
  if (ranks * threads <= cores()) return "";
  const std::string load = fmt::format("{} rank(s) of {} thread(s)", ranks, threads);
  if (ranks * threads > std::ssize(pool_)) {
    return fmt::format(
        "oversubscribed: {} on {} CPU(s), so the times will be too long; use fewer "
        "ranks or threads",
        load, pool_.size());
  }
  return fmt::format("{} on {} core(s): some threads share a core, so expect less from each", load,
                     cores());
}

int HostCores::core_of(int cpu) const {
  const auto found = core_of_cpu_.find(cpu);
  return found == core_of_cpu_.end() ? cpu : found->second;
}

int HostCores::count_cores(const CpuSet& cpus) const {
  std::set<int> distinct;
  for (const int cpu : cpus) distinct.insert(core_of(cpu));
  return static_cast<int>(distinct.size());
}

/// One CPU of every core, then the second hardware threads, and so on.
CpuSet HostCores::cores_first(const CpuSet& cpus) const {
  std::map<int, int> seen_on_core;
  std::multimap<int, int> by_turn;
  for (const int cpu : cpus) by_turn.emplace(seen_on_core[core_of(cpu)]++, cpu);
  CpuSet order;
  for (const auto& [turn, cpu] : by_turn) order.push_back(cpu);
  return order;
}

/// Whether each of the ranks has that many cores that none of the others has.
bool HostCores::shares_suffice(int ranks, int threads) const {
  CpuSet all;
  int total = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const int own = count_cores(shares_.at(rank));
    if (own < threads) return false;
    total += own;
    all.insert(all.end(), shares_[rank].begin(), shares_[rank].end());
  }
  return count_cores(all) == total;
}

}  // namespace nbodymark
