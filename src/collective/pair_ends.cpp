#include "src/collective/pair_ends.hpp"

#include <algorithm>
#include <map>

namespace nbodymark {

Ends::Ends(const Job& job) {
  const bool one_host = job.hosts_of_first(job.world.size()) == 1;
  noun = one_host ? "rank" : "host";
  std::map<int, std::size_t> end_of_leader;
  for (int rank = 0; rank < job.world.size(); ++rank) {
    const auto [entry, is_new] =
        end_of_leader.try_emplace(one_host ? rank : job.host_leaders[rank], names.size());
    if (is_new) names.push_back(one_host ? job.slot_name(rank) : job.host_names[rank]);
    ranks.resize(names.size());
    ranks[entry->second].push_back(rank);
  }
  rails = std::ranges::min(ranks, {}, &std::vector<int>::size).size();
}

}  // namespace nbodymark
