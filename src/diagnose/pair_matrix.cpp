#include "nbodymark/diagnose/pair_matrix.hpp"

#include <algorithm>

#include "src/diagnose/spread.hpp"

namespace nbodymark {
namespace {

constexpr int kNoEnd = -1;
/// With fewer, one slow end is in so many pairs that it moves their median.
constexpr int kManyEnds = 12;

/// Not the median: one slow host of three is in two pairs of three.
double baseline_of(const std::vector<double>& times_us) {
  return times_us.empty() ? 0 : percentile(times_us, 10);
}

}  // namespace

PairMatrix::PairMatrix(int ends, std::size_t message_bytes)
    : message_bytes_(message_bytes), rows_(ends) {}

void PairMatrix::add(const EndPair& pair, double time_us) {
  for (const auto& [end, partner] : {pair, EndPair(pair.second, pair.first)}) {
    std::vector<Entry>& row = rows_[end];
    auto entry = std::ranges::lower_bound(row, partner, {}, &Entry::partner);
    if (entry == row.end() || entry->partner != partner)
      entry = row.insert(entry, {partner, time_us});
    entry->time_us = std::min(entry->time_us, time_us);
  }
}

double PairMatrix::time_us(int a, int b) const {
  const auto entry = std::ranges::lower_bound(rows_[a], b, {}, &Entry::partner);
  return entry != rows_[a].end() && entry->partner == b ? entry->time_us : HUGE_VAL;
}

double PairMatrix::time_of_end_us(int end, int percent) const {
  std::vector<double> times;
  for (const Entry& entry : rows_[end]) times.push_back(entry.time_us);
  return percent == 50 ? median(times) : percentile(times, percent);
}

std::vector<double> PairMatrix::times_without_us(int end) const {
  std::vector<double> times;
  for (int a = 0; a < std::ssize(rows_); ++a) {
    for (const auto& [b, time] : rows_[a]) {
      if (a < b && a != end && b != end && time > 0) times.push_back(time);
    }
  }
  return times;
}

/// A gap too small to tell in one pair tells where it shows with every partner.
std::vector<bool> PairMatrix::lagging_ends() const {
  constexpr std::size_t kFewestPairs = 3;
  // Latency grows with each switch on the path. 2.1 is the default of NVIDIA's ClusterKit.
  const double least_factor = message_bytes_ >= kLargeMessageBytes ? 1.1 : 2.1;
  const auto limit_without_us = [&](int end) {
    const std::vector<double> others = times_without_us(end);
    if (others.size() < kFewestPairs) return HUGE_VAL;
    return median(others) * std::max(least_factor, std::exp(2.5 * log_sigma(others)));
  };
  const double shared_limit_us = limit_without_us(kNoEnd);
  std::vector<bool> lags(rows_.size());
  for (int end = 0; end < std::ssize(rows_); ++end) {
    lags[end] = partners(end) >= 2 &&
                time_of_end_us(end, 10) >
                    (std::ssize(rows_) < kManyEnds ? limit_without_us(end) : shared_limit_us);
  }
  return lags;
}

/// Many slow ends move every median, but leave a gap between their best times and the others'.
double PairMatrix::gap_limit_us() const {
  std::vector<double> bests;
  for (int end = 0; end < std::ssize(rows_); ++end) {
    if (partners(end) >= 2) bests.push_back(time_of_end_us(end, 10));
  }
  std::ranges::sort(bests);
  // One lucky pair makes two ends fast.
  const bool has_few = bests.size() < kMostEndsForAllPairs;
  const double gap = has_few ? 1.4 : 1.2;
  for (std::size_t at = has_few ? 2 : std::max<std::size_t>(3, bests.size() / 10);
       at < bests.size(); ++at) {
    if (bests[at] > gap * bests[at - 1]) return bests[at - 1];
  }
  return HUGE_VAL;
}

double PairMatrix::baseline_us() const {
  const double of_pairs_us = baseline_of(times_without_us(kNoEnd));
  if (std::ssize(rows_) < kManyEnds) return of_pairs_us;
  // Where most ends are slow, the few pairs among the others are less than a tenth of all.
  constexpr double kBestPairAhead = 1.1;
  std::vector<double> bests;
  for (int end = 0; end < std::ssize(rows_); ++end) {
    if (partners(end) > 0) bests.push_back(time_of_end_us(end, 0));
  }
  return std::min(of_pairs_us, kBestPairAhead * baseline_of(bests));
}

/// A link at half its rate must show. A healthy path through more switches, or to another socket,
/// may take a small message three times as long.
double PairMatrix::gross_limit_us(Paths paths) const {
  const std::vector<double> times = times_without_us(kNoEnd);
  const double base_us = paths == Paths::shared ? median(times) : baseline_us();
  const double limit_us = message_bytes_ >= kLargeMessageBytes ? 1.6 * base_us : 3 * base_us + 2;
  if (std::ssize(rows_) < kManyEnds) return limit_us;
  constexpr double kBaselineSigmasBelowMedian = 1.28;
  constexpr double kMostFactor = 1.8;  // however wide the spread, half the rate shows
  const double noise_factor =
      std::exp((kBaselineSigmasBelowMedian + outlier_sigmas(times.size())) * log_sigma(times));
  return std::max(limit_us, base_us * std::min(noise_factor, kMostFactor));
}

/// Where bandwidths agree closely, a smaller gap tells. Their sigma comes from the slow tail.
double PairMatrix::fine_limit_us(const std::vector<bool>& lags) const {
  constexpr std::size_t kFewestPairs = 15;
  constexpr double kSigmasToPercentile90 = 1.28;
  std::vector<double> times;
  for (int a = 0; a < std::ssize(rows_); ++a) {
    for (const auto& [b, time] : rows_[a]) {
      if (a < b && !lags[a] && !lags[b]) times.push_back(time);
    }
  }
  if (message_bytes_ < kLargeMessageBytes || times.size() < kFewestPairs) return HUGE_VAL;
  const double middle_us = median(times);
  const double sigma = std::max(
      log_sigma(times), std::log(percentile(times, 90) / middle_us) / kSigmasToPercentile90);
  return middle_us * std::max(kLeastGap, std::exp((outlier_sigmas(times.size()) + 1) * sigma));
}

std::vector<EndPair> PairMatrix::slow_pairs(Paths paths) const {
  if (times_without_us(kNoEnd).empty()) return {};
  std::vector<bool> lags = lagging_ends();
  const double gap_us =
      paths == Paths::separate && message_bytes_ >= kLargeMessageBytes ? gap_limit_us() : HUGE_VAL;
  for (int end = 0; end < std::ssize(rows_); ++end) {
    if (partners(end) >= 2 && time_of_end_us(end, 10) > gap_us) lags[end] = true;
  }
  const double limit_us = std::min(gross_limit_us(paths), fine_limit_us(lags));
  std::vector<EndPair> slow;
  for (int a = 0; a < std::ssize(rows_); ++a) {
    for (const auto& [b, time] : rows_[a]) {
      if (a < b && (time > limit_us || lags[a] || lags[b])) slow.emplace_back(a, b);
    }
  }
  return slow;
}

PairVerdict PairMatrix::blame(std::vector<EndPair> bad, double least_share,
                              const std::vector<bool>& is_cleared) const {
  PairVerdict found{baseline_us()};
  // Of each end, less the pairs with an end that is to blame.
  std::vector<std::vector<int>> bad_partners(rows_.size());
  std::vector<int> bad_left(rows_.size());
  std::vector<int> all_left;
  for (const std::vector<Entry>& row : rows_) all_left.push_back(static_cast<int>(row.size()));
  for (const auto& [a, b] : bad) {
    bad_partners[a].push_back(b);
    bad_partners[b].push_back(a);
    ++bad_left[a];
    ++bad_left[b];
  }
  // A partner that is good with another end bears witness against this one.
  std::vector<bool> is_ever_good;
  for (int end = 0; end < std::ssize(rows_); ++end)
    is_ever_good.push_back(bad_left[end] < all_left[end]);
  std::vector<int> witnesses(rows_.size());
  for (const auto& [a, b] : bad) {
    witnesses[a] += is_ever_good[b] ? 1 : 0;
    witnesses[b] += is_ever_good[a] ? 1 : 0;
  }
  const auto is_suspect = [&](int end) {
    if (!is_cleared.empty() && is_cleared[end]) return false;
    return (bad_left[end] >= 2 && bad_left[end] >= least_share * all_left[end]) ||
           (!is_ever_good[end] && partners(end) >= 3 && witnesses[end] > 0);
  };
  const auto evidence = [&](int end) { return std::pair(witnesses[end], bad_left[end]); };
  std::vector<bool> is_blamed(rows_.size());
  while (true) {
    int worst = kNoEnd;
    for (int end = 0; end < std::ssize(rows_); ++end) {
      if (!is_blamed[end] && is_suspect(end) &&
          (worst == kNoEnd || evidence(end) > evidence(worst)))
        worst = end;
    }
    if (worst == kNoEnd) break;
    is_blamed[worst] = true;
    found.slow_ends.push_back(worst);
    for (const int partner : bad_partners[worst]) {
      --bad_left[partner];
      witnesses[partner] -= is_ever_good[worst] ? 1 : 0;
    }
    for (const Entry& entry : rows_[worst]) --all_left[entry.partner];
  }
  std::erase_if(
      bad, [&](const EndPair& pair) { return is_blamed[pair.first] || is_blamed[pair.second]; });
  found.slow_links = std::move(bad);
  return found;
}

}  // namespace nbodymark
