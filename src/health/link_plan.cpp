#include "src/health/link_plan.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

/// Puts each pair into the first round in which both ends are free.
class Timetable {
 public:
  explicit Timetable(int ends) : busy_(kMostRounds, std::vector<bool>(ends)) {}

  void add(int a, int b) {
    for (std::size_t at = 0; at < kMostRounds; ++at) {
      if (busy_[at][a] || busy_[at][b]) continue;
      busy_[at][a] = busy_[at][b] = true;
      rounds.resize(std::max(rounds.size(), at + 1));
      rounds[at].emplace_back(std::min(a, b), std::max(a, b));
      return;
    }
  }

  std::vector<Round> rounds;

 private:
  static constexpr std::size_t kMostRounds = 12;
  std::vector<std::vector<bool>> busy_;
};

}  // namespace

std::vector<int> first_rounds(int ends) {
  const int all = tournament_rounds(ends);
  std::vector<int> rounds(std::min(all, 4));
  for (int at = 0; at < std::ssize(rounds); ++at)
    rounds[at] = at * all / static_cast<int>(rounds.size());
  return rounds;
}

std::vector<Round> rounds_for(const Suspects& suspects, int ends) {
  std::set<EndPair> links = suspects.links;
  for (const int round : first_rounds(ends)) {
    for (const auto& [a, b] : tournament_round(ends, round)) {
      if (suspects.hosts.contains(a) || suspects.hosts.contains(b)) links.emplace(a, b);
    }
  }
  std::set<int> doubted = suspects.hosts;
  for (const auto& [a, b] : suspects.links) doubted.insert({a, b});

  Timetable timetable(ends);
  std::size_t next_good = 0;
  for (int repeat = 0; repeat < 2; ++repeat) {
    for (const auto& [a, b] : links) timetable.add(a, b);
    for (const int end : doubted) {
      for (std::size_t tried = 0; tried < suspects.good.size(); ++tried) {
        const int good = suspects.good[next_good++ % suspects.good.size()];
        if (doubted.contains(good) || links.contains(std::minmax(end, good))) continue;
        timetable.add(end, good);
        break;
      }
    }
  }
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
