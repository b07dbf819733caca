#include "nbodymark/diagnose/slow_copies.hpp"

#include <algorithm>

#include "src/diagnose/spread.hpp"

namespace nbodymark {
namespace {

bool takes_part(const CopyTrials& copy) { return !copy.any_wrong && !copy.rates.empty(); }

/// The standard deviation of a trial's logarithm, from neighbouring trials, so that a lasting
/// change of pace is not taken for noise.
double trial_noise(const std::vector<CopyTrials>& copies) {
  std::vector<double> steps;
  for (const CopyTrials& copy : copies) {
    for (std::size_t at = 1; takes_part(copy) && at < copy.rates.size(); ++at) {
      if (copy.rates[at] > 0 && copy.rates[at - 1] > 0)
        steps.push_back(std::abs(std::log(copy.rates[at] / copy.rates[at - 1])));
    }
  }
  return steps.empty() ? 0 : percentile(steps, 50) / 0.954;
}

double noise_of_median(double noise_of_trial, const std::vector<double>& rates) {
  return 1.25 * noise_of_trial / std::sqrt(rates.size());
}

// Of under ten trials, these are the extremes. Hours of trials have stalls on every host.
double best(const std::vector<double>& rates) { return percentile(rates, 90); }
double worst(const std::vector<double>& rates) { return percentile(rates, 10); }

bool is_slow(const std::vector<double>& rates, double baseline, double baseline_worst,
             double least_share, double noise_gap) {
  // A host that throttles once it is warm has one good trial.
  constexpr double kGrossShare = 0.65;
  const bool is_gross = rates.size() >= 5 && median(rates) < kGrossShare * baseline_worst;
  return median(rates) < baseline * std::min(least_share, std::exp(-noise_gap)) &&
         (best(rates) < baseline_worst || is_gross) &&
         rates.back() < baseline * (1 + least_share) / 2;
}

}  // namespace

double baseline_rate(const std::vector<double>& medians) { return percentile(medians, 51); }

std::vector<SlowCopy> find_slow_copies(const std::vector<CopyTrials>& copies, double least_share) {
  constexpr std::size_t kFewestForSpread = 8;
  std::vector<double> medians;
  std::vector<double> worsts;
  for (const CopyTrials& copy : copies) {
    if (!takes_part(copy)) continue;
    medians.push_back(median(copy.rates));
    worsts.push_back(worst(copy.rates));
  }
  if (medians.size() < 2) return {};

  const double baseline = baseline_rate(medians);
  const double baseline_worst = baseline_rate(worsts);
  const double sigmas = outlier_sigmas(medians.size());
  const double noise = trial_noise(copies);
  // Only the faster half shows what healthy copies do, however many are slow.
  std::vector<double> leads;
  for (const double rate : medians) {
    if (baseline > 0 && rate >= baseline) leads.push_back(std::log(rate / baseline));
  }
  const double spread = 2 * leads.size() < kFewestForSpread ? 0 : kSigmasPerMad * median(leads);
  std::vector<SlowCopy> found;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    const std::vector<double>& rates = copies[at].rates;
    // A gap of half the rate is never put down to the spread between healthy copies.
    if (takes_part(copies[at]) &&
        is_slow(rates, baseline, baseline_worst, least_share,
                std::min(std::log(2), sigmas * std::max(spread, noise_of_median(noise, rates)))))
      found.push_back({at, median(rates), baseline});
  }
  return found;
}

std::vector<SlowCopy> find_slow_majority(const std::vector<CopyTrials>& copies) {
  constexpr double kLead = 1.25;
  constexpr double kLoneLead = 1.5;
  std::vector<double> medians;
  for (const CopyTrials& copy : copies) {
    if (takes_part(copy)) medians.push_back(median(copy.rates));
  }
  if (medians.empty()) return {};
  const double middle = baseline_rate(medians);
  // The best of many is ahead by chance.
  const double lead = std::max(
      kLead, std::exp(outlier_sigmas(medians.size()) * (middle > 0 ? log_sigma(medians) : 0)));
  std::vector<double> leaders;
  std::vector<double> worsts;
  for (const CopyTrials& copy : copies) {
    if (!takes_part(copy) || median(copy.rates) <= std::min(lead, kLoneLead) * middle) continue;
    leaders.push_back(median(copy.rates));
    worsts.push_back(worst(copy.rates));
  }
  if (leaders.empty() || (leaders.size() == 1 && leaders[0] < kLoneLead * middle)) return {};
  const double baseline = baseline_rate(leaders);
  const double baseline_worst = baseline_rate(worsts);
  std::vector<SlowCopy> found;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    if (takes_part(copies[at]) && is_slow(copies[at].rates, baseline, baseline_worst, 1 / kLead, 0))
      found.push_back({at, median(copies[at].rates), baseline});
  }
  return found;
}

std::vector<SlowCopy> find_sinking_copies(const std::vector<CopyTrials>& copies,
                                          double least_share) {
  const double noise = std::sqrt(2) * trial_noise(copies);  // both thirds have it
  std::vector<SlowCopy> found;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    const std::vector<double>& rates = copies[at].rates;
    const std::ptrdiff_t third = std::ssize(rates) / 3;
    if (!takes_part(copies[at]) || third < 2) continue;
    const std::vector early(rates.begin(), rates.begin() + third);
    const std::vector late(rates.end() - third, rates.end());
    if (is_slow(late, median(early), worst(early), least_share,
                outlier_sigmas(copies.size()) * noise_of_median(noise, late)))
      found.push_back({at, median(late), median(early)});
  }
  return found;
}

}  // namespace nbodymark
