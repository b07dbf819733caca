#include "src/report/whatif/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace nbodymark {
namespace {

// Standard deviations, as fractions. docs/performance.md says which runs they were chosen on.
constexpr double kPriceError = 0.25;  ///< of what a call costs in an application, against a sweep
constexpr double kWaitError = 0.05;   ///< of the computation, which the busiest rank also waits
constexpr double kRunNoise = 0.08;
constexpr double kNinetyPercent = 1.645;
constexpr double kImpossibleRatio =
    3;  ///< messages in flight together may cost less than their sum
constexpr double kNotableShare = 0.05;  ///< of the prediction

NetworkCost cost_on(const NetworkTimes& network, const ProfiledRun& run) {
  NetworkCost cost;
  for (const CallsRow& calls : run.calls) {
    const std::optional<TimedAs> timed = timed_as(calls, run.ranks);
    if (!timed) continue;
    const std::optional<NetworkTimes::Price> price = network.price(*timed);
    if (!price) {
      throw usage_error(
          "{} has no times of {} near {} bytes, which {} needs for {}. Make the sweep with "
          "nbodymark-sweep --profile",
          network.path, timed->operation->name, timed->bytes, run.application, calls.function);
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
  if (before.exposed() > kImpossibleRatio * run.runtime) {
    throw usage_error(
        "by {}, the calls of {} would take {:.3g} s, but the whole run took {:.3g} s. Give --from "
        "the network on which it was profiled. Are --from and --to swapped?",
        from.path, run.application, before.exposed(), run.runtime);
  }
  const double computing = std::min(run.busiest_seconds, run.runtime);
  const double unpriced = std::min(unpriced_seconds(run), run.runtime - computing);

  // The time that the first sweep leaves unexplained is either an error of the prices, which scales
  // with the network, or waiting, which stays. Least squares splits it by their variances.
  const double unexplained = run.runtime - computing - unpriced - before.exposed();
  const double price_variance = std::pow(kPriceError * before.exposed(), 2);
  const double wait_variance = std::pow(kWaitError * computing, 2);
  const double price_share =
      price_variance > 0 ? price_variance / (price_variance + wait_variance) : 0;
  const double price_error = price_share * unexplained;
  const double factor = price_share > 0 ? 1 + price_error / before.exposed() : 1;
  const double waiting = unexplained - price_error;
  const double predict = computing + unpriced + waiting + factor * after.exposed();

  const double change = std::abs(after.exposed() - before.exposed());
  const double margin =
      kNinetyPercent * std::hypot(kRunNoise * predict,
                                  kPriceError * std::min(change, after.exposed()),
                                  std::min(change, std::sqrt(price_share * wait_variance)));
  RuntimePrediction all{predict, predict - margin, predict + margin, before, after, {}};
  const auto doubt = [&](double less, double more, const std::string& reason,
                         bool is_notable = false) {
    all.low -= std::max(less, 0.0);
    all.high += std::max(more, 0.0);
    if (is_notable || std::max(less, more) > kNotableShare * predict) all.doubts.push_back(reason);
  };
  doubt(after.polls - before.polls, 0,
        fmt::format("Its polls would take {:.2g} s, but it may make fewer if it polls while it "
                    "waits.",
                    after.polls));
  doubt(0, after.hidden - before.hidden,
        fmt::format("Computation could overlap {:.2g} s of its transfers, but only if the library "
                    "moves data in the background.",
                    after.hidden));
  doubt(std::min(waiting, change), 0,
        fmt::format("The first sweep does not explain {:.2g} s of its time in MPI. That is taken "
                    "to be load imbalance, which stays.",
                    waiting),
        waiting > kPriceError * predict);
  // So large a part may be no error of the prices, and then it would not scale.
  const double excess = std::max(0.0, factor - 1 - kNinetyPercent * kPriceError) *
                        (after.exposed() - before.exposed());
  doubt(excess, -excess,
        fmt::format("Its calls took {:.1f} times as long as {} says. Check that this sweep is of "
                    "the network on which it was profiled.",
                    factor, from.path));
  doubt(0, (1 - factor) * (after.exposed() - before.exposed()),
        fmt::format("Its calls were faster than {} says, which may not hold on the other network.",
                    from.path));
  doubt(
      0, unpriced,
      fmt::format("No sweep times {:.2g} s of its calls, such as MPI-IO, so they keep their time.",
                  unpriced));
  const double guessed = std::max(before.extrapolated, after.extrapolated) / 2;
  doubt(guessed, guessed,
        "A sweep lacks some of its sizes or ranks. Make both with nbodymark-sweep --profile.");
  all.low = std::max(all.low, computing * (1 - kNinetyPercent * kRunNoise));
  all.low = std::min(all.low, predict);
  return all;
}

}  // namespace nbodymark
