#include "nbodymark/stats/majority_vote.hpp"

#include <algorithm>

namespace nbodymark {

std::size_t MajorityVote::vote(const Side& result) {
  const auto joined = std::ranges::find_if(sides_, [&](const Side& side) {
    return side.text == result.text ||
           std::abs(side.number - result.number) <= side.tolerance + result.tolerance;
  });
  const auto index = static_cast<std::size_t>(joined - sides_.begin());
  if (joined == sides_.end()) {
    sides_.push_back(result);
  } else {
    joined->votes += result.votes;
  }
  return index;
}

const MajorityVote::Side* MajorityVote::beaten_by(std::size_t side) const {
  const Side& own = sides_.at(side);
  const Side* leader = nullptr;
  for (const Side& other : sides_) {
    if (&other != &own && other.votes >= own.votes &&
        (leader == nullptr || other.votes > leader->votes))
      leader = &other;
  }
  return leader;
}

}  // namespace nbodymark
