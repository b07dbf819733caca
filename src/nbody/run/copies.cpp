#include "src/nbody/run/copies.hpp"

#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

int leader_of(const Job& job, Each each, int rank) {
  if (each == Each::none) return 0;
  return each == Each::host ? job.host_leaders[rank] : rank;
}

bool leads_copy(const Job& job, Each each, int rank) { return leader_of(job, each, rank) == rank; }

CaseRanks::CaseRanks(const Job& job, Each each, int count)
    : busy_on_host(each == Each::none ? job.local_among_first(count)
                                      : (each == Each::host ? count : job.host.size())),
      has_this_rank(job.host.rank() < busy_on_host) {
  const int leader = leader_of(job, each, job.world.rank());
  for (int rank = leader; rank < job.world.size() && std::ssize(ranks) < count; ++rank) {
    if (leader_of(job, each, rank) == leader) ranks.push_back(rank);
  }
}

std::vector<Site> sites_of(const Job& job, Each each, int count, const std::string& device) {
  const std::string marked = is_simulated() ? kSimulatedDevice + device : device;
  const std::vector<std::string> devices =
      job.world.all_gather(leads_copy(job, each, job.world.rank()) ? marked : "");
  if (each == Each::none) return {{"", job.host_names[0], job.hosts_of_first(count), devices[0]}};

  std::vector<Site> sites;
  for (int rank = 0; rank < job.world.size(); ++rank) {
    if (!leads_copy(job, each, rank)) continue;
    const std::string& host = job.host_names[rank];
    sites.push_back({each == Each::host ? host : job.slot_name(rank), host, 1, devices[rank]});
  }
  return sites;
}

}  // namespace nbodymark
