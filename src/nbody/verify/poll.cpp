#include "src/nbody/verify/poll.hpp"

#include <algorithm>

namespace nbodymark {

std::size_t Poll::vote(const Side& ballot) {
  const auto joined = std::ranges::find_if(sides_, [&](const Side& side) {
    return side.text == ballot.text ||
           std::abs(side.number - ballot.number) <= side.tolerance + ballot.tolerance;
  });
  const auto index = static_cast<std::size_t>(joined - sides_.begin());
  if (joined == sides_.end()) {
    sides_.push_back(ballot);
  } else {
    joined->votes += ballot.votes;
  }
  return index;
}

const Poll::Side* Poll::judge(std::size_t side) {
  const Side& own = sides_.at(side);
  const Side* rival = nullptr;
  for (const Side& other : sides_) {
    const bool counts = other.votes >= own.votes || (other.written_as_right && !any_failed_);
    if (&other != &own && counts && (rival == nullptr || other.votes > rival->votes))
      rival = &other;
  }
  any_failed_ = any_failed_ || rival != nullptr;
  return rival;
}

}  // namespace nbodymark
