#include "src/report/whatif/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace nbodymark {
namespace {

// Standard deviations, as fractions. docs/profiles.md says which runs they were chosen on.
constexpr double kPriceError = 0.25;  ///< of what a call costs in an application, against a sweep
constexpr double kWaitError = 0.05;   ///< of the computation, which the busiest rank also waits
constexpr double kRunNoise = 0.05;
constexpr double kNinetyPercent = 1.645;
constexpr double kNotableShare = 0.05;  ///< of the prediction

NetworkCost cost_on(const NetworkTimes& network, const ProfiledRun& run) {
  NetworkCost cost;
  for (const CallsRow& calls : run.calls) {
    const std::optional<TimedAs> timed = timed_as(calls, run.ranks);
    if (!timed) continue;
    const std::optional<NetworkTimes::Price> price = network.price(*timed);
    if (!price) {
      throw usage_error(
          "{} has no times of {}, which {} needs for {}. Make the sweep with nbodymark-sweep "
          "--profile",
          network.path, timed->operation->name, run.application, calls.function);
    }
    const double seconds = price->seconds * static_cast<double>(timed->calls) / run.ranks;
    if (!price->is_measured) cost.extrapolated += seconds;
    if (timed->operation->name == "poll") {
      cost.polls += seconds;
    } else {
      cost.transfers += seconds;
      cost.hidden += std::min(seconds, calls.overlap_seconds / run.ranks);
    }
  }
  return cost;
}

/// A rank's mean time in calls that no sweep times, such as MPI-IO.
double unpriced_seconds(const ProfiledRun& run) {
  double seconds = 0;
  for (const CallsRow& calls : run.calls) {
    if (!timed_as(calls, run.ranks) && !completes_transfers(calls.function))
      seconds += calls.seconds / run.ranks;
  }
  return seconds;
}

}  // namespace

RuntimePrediction predict_runtime(const ProfiledRun& run, const NetworkTimes& from,
                                  const NetworkTimes& to) {
  const NetworkCost before = cost_on(from, run);
  const NetworkCost after = cost_on(to, run);
  const double computing = std::min(run.busiest_seconds, run.runtime);

  // The time that the first sweep leaves unexplained is an error of the prices, which scales with
  // the network, or waiting, which stays. Least squares splits it by their variances.
  const double unexplained = run.runtime - computing - before.exposed();
  const double price_variance = std::pow(kPriceError * before.exposed(), 2);
  const double price_share =
      price_variance / (price_variance + std::pow(kWaitError * computing, 2) + 1e-30);
  const double waiting = std::max(0.0, unexplained * (1 - price_share));
  const double price_factor =
      before.exposed() > 0 ? 1 + (unexplained - waiting) / before.exposed() : 1;
  const double predict = computing + waiting + price_factor * after.exposed();
  return {predict, predict, predict, before, after, {}};
}

}  // namespace nbodymark
