#include "nbodymark/comm/topology.hpp"

#include <fmt/format.h>
#include <hwloc.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

/// The nearest memory. Further ones, such as a CXL expander, may be local to the CPU too.
int numa_domain_of(hwloc_obj_t object) {
  while (object->memory_arity == 0) object = object->parent;
  while (object->type != HWLOC_OBJ_NUMANODE) object = object->memory_first_child;
  return static_cast<int>(object->logical_index);
}

/// Null if hwloc knows of none.
const hwloc_obj* last_cache_of(const hwloc_obj* object) {
  const hwloc_obj* cache = nullptr;
  for (; object != nullptr; object = object->parent) {
    if (hwloc_obj_type_is_dcache(object->type) != 0) cache = object;
  }
  return cache;
}

}  // namespace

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

CpuSet union_of(const std::vector<CpuSet>& sets) {
  std::set<int> cpus;
  for (const CpuSet& set : sets) cpus.insert(set.begin(), set.end());
  return {cpus.begin(), cpus.end()};
}

std::vector<CpuSet> cut_evenly(const std::vector<CpuSet>& pieces, int runs) {
  const auto edge = [&](int run) { return pieces.begin() + run * std::ssize(pieces) / runs; };
  std::vector<CpuSet> cut(runs);
  for (int run = 0; run < runs; ++run) cut[run] = union_of({edge(run), edge(run + 1)});
  return cut;
}

std::vector<CpuLocation> read_cpu_locations() {
  hwloc_topology_t host = nullptr;
  if (hwloc_topology_init(&host) != 0) return {};
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(host,
                                                                          hwloc_topology_destroy);
  // One rank reads for the host, and its cgroup may hide the others' CPUs.
  hwloc_topology_set_flags(host, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  // That component would run this thread on every CPU in turn, whatever its binding.
  hwloc_topology_set_components(host, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (hwloc_topology_load(host) != 0) return {};

  std::vector<CpuLocation> locations;
  for (hwloc_obj_t cpu = hwloc_get_obj_by_type(host, HWLOC_OBJ_PU, 0); cpu != nullptr;
       cpu = cpu->next_cousin) {
    const auto index_of = [&](hwloc_obj_type_t type, unsigned otherwise) {
      const hwloc_obj* whole = hwloc_get_ancestor_obj_by_type(host, type, cpu);
      return static_cast<int>(whole != nullptr ? whole->logical_index : otherwise);
    };
    locations.push_back({.cpu = static_cast<int>(cpu->os_index),
                         .core = index_of(HWLOC_OBJ_CORE, cpu->logical_index),
                         .numa_domain = numa_domain_of(cpu),
                         .socket = index_of(HWLOC_OBJ_PACKAGE, 0)});
    if (const hwloc_obj* cache = last_cache_of(cpu)) {
      locations.back().last_cache = static_cast<int>(cache->logical_index);
      locations.back().last_cache_bytes = static_cast<double>(cache->attr->cache.size);
    }
  }
  return locations;
}

Topology::Topology(const std::vector<CpuLocation>& locations) {
  for (const CpuLocation& location : locations) by_cpu_.emplace(location.cpu, location);
}

CpuLocation Topology::locate(int cpu) const {
  const auto found = by_cpu_.find(cpu);
  if (found != by_cpu_.end()) return found->second;
  return {.cpu = cpu, .core = static_cast<int>(by_cpu_.size()) + cpu};
}

CpuSet Topology::all_cpus() const {
  CpuSet cpus;
  for (const auto& [cpu, location] : by_cpu_) cpus.push_back(cpu);
  return cpus;
}

double Topology::cache_bytes(const CpuSet& cpus) const {
  double bytes = 0;
  for (const CpuSet& sharers : split(cpus, &CpuLocation::last_cache))
    bytes += locate(sharers.front()).last_cache_bytes;
  return bytes;
}

std::vector<CpuSet> Topology::split(const CpuSet& cpus, Level level) const {
  std::map<int, CpuSet> by_number;
  for (const int cpu : cpus) by_number[locate(cpu).*level].push_back(cpu);
  std::vector<CpuSet> parts;
  parts.reserve(by_number.size());
  for (auto& [number, part] : by_number) parts.push_back(std::move(part));
  return parts;
}

int Topology::count(const CpuSet& cpus, Level level) const {
  return static_cast<int>(split(cpus, level).size());
}

std::vector<CpuSet> Topology::neighbourhoods(const CpuSet& cpus, int cores) const {
  std::vector<CpuSet> found{cpus};
  for (const Level level : {&CpuLocation::socket, &CpuLocation::numa_domain}) {
    for (const CpuSet& wider : std::exchange(found, {})) {
      CpuSet too_small;
      for (CpuSet& part : split(wider, level)) {
        if (count(part) < cores) part = union_of({std::exchange(too_small, {}), part});
        (count(part) < cores ? too_small : found.emplace_back()) = std::move(part);
      }
    }
  }
  return found;
}

std::vector<CpuSet> Topology::divide(const CpuSet& cpus, int shares) const {
  std::vector<CpuSet> chosen(shares);
  for (int cores = count(cpus) / shares; cores > 0; --cores) {
    std::vector<CpuSet> slots;
    for (const CpuSet& near : neighbourhoods(cpus, cores)) {
      for (CpuSet& slot : cut_evenly(split(near, &CpuLocation::core), count(near) / cores))
        slots.push_back(std::move(slot));
    }
    if (std::ssize(slots) < shares) continue;
    for (int share = 0; share < shares; ++share)
      chosen[share] = slots[share * slots.size() / shares];
    break;
  }
  return chosen;
}

}  // namespace nbodymark
