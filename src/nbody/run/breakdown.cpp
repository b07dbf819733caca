#include "src/nbody/run/breakdown.hpp"

#include <algorithm>
#include <numeric>

namespace nbodymark {
namespace {

constexpr std::uint64_t kMostStretches = 1024;

}  // namespace

Breakdown::Breakdown(const Simulation& simulation, std::uint64_t steps)
    : simulation_(simulation),
      stretch_steps_(steps / kMostStretches + 1),
      steps_to_go_(stretch_steps_) {
  totals_.reserve(kMostStretches + 1);
}

void Breakdown::reduce(const CaseContext& context, double seconds, Measurement& result) const {
  const Communicator& ranks = context.ranks;
  std::vector<double> stretches = totals_;
  stretches.push_back(simulation_.transfer_seconds());
  const double own = stretches.back() - stretches.front();
  const std::vector<double> computed = ranks.all_gather(seconds - own);
  result.slowest_rank =
      context.case_ranks.ranks[std::ranges::max_element(computed) - computed.begin()];
  result.seconds = ranks.max(seconds);
  result.transfer_seconds = own / ranks.size();
  ranks.sum({&result.transfer_seconds, 1});

  std::adjacent_difference(stretches.begin(), stretches.end(), stretches.begin());
  ranks.min(stretches);
  const double communication = std::accumulate(stretches.begin() + 1, stretches.end(), 0.0);
  result.wait_seconds = std::max(0.0, result.transfer_seconds - communication);
}

}  // namespace nbodymark
