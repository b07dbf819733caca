#include "src/health/link_plan.hpp"

#include <algorithm>
#include <tuple>

namespace nbodymark {
namespace {

/// Puts each pair into the first round in which the neighbours of both ends are idle.
class Timetable {
 public:
  explicit Timetable(const std::vector<int>& place)
      : place_(place), busy_(kMostRounds, std::vector<bool>(place.size() / kNeighbours + 1)) {}

  void add(const EndPair& pair) {
    const std::size_t a = place_[pair.first] / kNeighbours;
    const std::size_t b = place_[pair.second] / kNeighbours;
    for (std::size_t at = 0; at < kMostRounds; ++at) {
      if (busy_[at][a] || busy_[at][b]) continue;
      busy_[at][a] = busy_[at][b] = true;
      rounds.resize(std::max(rounds.size(), at + 1));
      rounds[at].push_back(pair);
      return;
    }
  }

  std::vector<Round> rounds;

 private:
  static constexpr std::size_t kMostRounds = 48;
  static constexpr std::size_t kNeighbours = 16;
  const std::vector<int>& place_;
  std::vector<std::vector<bool>> busy_;
};

/// Of places in the order.
std::vector<Round> near_and_far_rounds(int ends) {
  constexpr int kFarRounds = 3;
  std::vector<Round> rounds(2 + ends % 2);
  for (int at = 0; at + 1 < ends; ++at) rounds[at % 2].emplace_back(at, at + 1);
  rounds.back().emplace_back(0, ends - 1);
  const int half = ends / 2;
  const int rest = ends - half;
  for (int far = 0; far < kFarRounds; ++far) {
    // Shifts, since the usual routing of a fat tree spreads those evenly over its uplinks.
    Round& round = rounds.emplace_back();
    for (int at = 0; at < half; ++at)
      round.emplace_back(at, half + (at + far * rest / kFarRounds) % rest);
  }
  return rounds;
}

}  // namespace

std::vector<Round> first_rounds(const std::vector<int>& order, bool all_pairs) {
  const auto ends = static_cast<int>(order.size());
  std::vector<Round> rounds;
  if (all_pairs || ends <= kMostEndsForAllPairs) {
    for (int at = 0; at < tournament_rounds(ends); ++at)
      rounds.push_back(tournament_round(ends, at));
  } else {
    rounds = near_and_far_rounds(ends);
  }
  for (Round& round : rounds) {
    for (auto& [a, b] : round) std::tie(a, b) = std::pair(order[a], order[b]);
  }
  return rounds;
}

std::vector<Round> rounds_for(const Suspects& suspects, const std::vector<int>& order) {
  std::vector<int> place(order.size());
  for (int at = 0; at < std::ssize(order); ++at) place[order[at]] = at;
  std::vector<EndPair> pairs;  // the most telling first
  std::set<EndPair> listed;
  const auto list = [&](int a, int b) {
    const bool is_new = listed.insert(std::minmax(a, b)).second;
    if (is_new) pairs.emplace_back(std::minmax(a, b));
    return is_new;
  };
  for (const Round& round : first_rounds(order, false)) {
    for (const auto& [a, b] : round) {
      if (suspects.hosts.contains(a) || suspects.hosts.contains(b)) list(a, b);
    }
  }
  for (const auto& [a, b] : suspects.links) list(a, b);
  Timetable timetable(place);
  for (const EndPair& pair : pairs) timetable.add(pair);
  std::vector<int> good = suspects.good;
  for (const int end : suspects.hosts) {
    std::ranges::sort(good, {}, [&](int other) { return std::abs(place[other] - place[end]); });
    for (int found = 0; const int other : good) {
      if (list(end, other) && ++found == 2) break;
    }
  }
  // In another order, so that each pair has other company.
  std::ranges::reverse(pairs);
  for (const EndPair& pair : pairs) timetable.add(pair);
  return timetable.rounds;
}

std::vector<std::size_t> rails_to_time(std::size_t rails) {
  std::vector<std::size_t> chosen(std::min<std::size_t>(rails, 8));
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    const std::size_t first = at * rails / chosen.size();
    const std::size_t last = (at + 1) * rails / chosen.size() - 1;
    chosen[at] = first % 2 == at % 2 ? first : std::min(first + 1, last);
  }
  return chosen;
}

}  // namespace nbodymark
