#include "nbodymark/sweep/endpoints.hpp"

#include <algorithm>
#include <map>

namespace nbodymark {

Endpoints::Endpoints(const Job& job) {
  const bool one_host = job.hosts_of_first(job.world.size()) == 1;
  noun = one_host ? "rank" : "host";
  std::map<int, std::size_t> end_of_leader;
  for (int rank = 0; rank < job.world.size(); ++rank) {
    const auto [entry, is_new] =
        end_of_leader.try_emplace(one_host ? rank : job.host_leaders[rank], names.size());
    if (is_new) names.push_back(one_host ? job.slot_name(rank) : job.host_names[rank]);
    ranks.resize(names.size());
    ranks[entry->second].push_back(rank);
    if (rank == job.world.rank()) own = static_cast<int>(entry->second);
  }
  rails = std::ranges::min(ranks, {}, &std::vector<int>::size).size();
}

int tournament_rounds(int ends) { return ends - 1 + ends % 2; }

std::vector<EndPair> tournament_round(int ends, int round) {
  // An odd number of ends stand in a circle, and those at equal distances from one of them meet.
  // That one rests, or meets the end that is left over.
  const int circle = tournament_rounds(ends);
  std::vector<EndPair> pairs;
  if (circle < ends) pairs.emplace_back(round, circle);
  for (int distance = 1; 2 * distance < circle; ++distance) {
    const int ahead = (round + distance) % circle;
    const int behind = (round + circle - distance) % circle;
    pairs.emplace_back(std::min(ahead, behind), std::max(ahead, behind));
  }
  return pairs;
}

}  // namespace nbodymark
