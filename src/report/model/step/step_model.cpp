#include "src/report/model/step/step_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kFewestSizes = 4;  // for a layout's own form, which has three terms

// What each doubling, or a cache that fills, adds to the interval's half-width, in ln. Placement
// and the network come with more workers, so those are less sure than more bodies.
constexpr double kLeastHalfWidth = 0.05;
constexpr double kPerDoublingOfBodies = 0.05;
constexpr double kPerDoublingOfWorkers = 0.15;
constexpr double kPerCache = 0.1;

// The last two are the exchange's bytes and messages, where no sweep gives their cost.
constexpr std::array kTermTexts{" * N^2 / P", " * N / ranks", "", " * N * (ranks - 1) / ranks",
                                " * (ranks - 1)"};
constexpr std::size_t kTermsWithoutExchange = 3;

std::array<double, kTermTexts.size()> terms_at(double bodies, Layout layout) {
  const auto [ranks, threads] = layout;
  return {bodies * bodies / (ranks * threads), bodies / ranks, 1, bodies * (ranks - 1) / ranks,
          ranks - 1};
}

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

double doublings_between(Layout from, Layout to) {
  return std::abs(std::log2(to.ranks / from.ranks)) +
         std::abs(std::log2(to.threads / from.threads));
}

}  // namespace

StepModel::StepModel(StepShape of_case, const std::vector<StepTime>& times)
    : shape(std::move(of_case)), common_form_(fit(times)) {
  std::map<Layout, std::vector<StepTime>> by_layout;
  for (const StepTime& time : times) {
    by_layout[time.layout].push_back(time);
    most_ = {std::max(most_.bodies, time.bodies),
             {std::max(most_.layout.ranks, time.layout.ranks),
              std::max(most_.layout.threads, time.layout.threads)}};
    most_rank_bytes_ = std::max(most_rank_bytes_, shape.rank_bytes(time.bodies, time.layout.ranks));
  }
  for (const auto& [layout, own] : by_layout) {
    std::vector<StepTime>& largest = largest_[layout] = own;
    std::ranges::sort(largest, {}, &StepTime::bodies);
    largest.erase(largest.begin(), std::ranges::lower_bound(largest, largest.back().bodies / 2, {},
                                                            &StepTime::bodies));
    if (own.size() >= kFewestSizes) own_forms_.emplace(layout, fit(own));
  }
}

double StepModel::exchange_seconds(double bodies, Layout layout) const {
  const auto exchange = shape.exchange(bodies, layout.ranks);
  return exchange ? exchange->seconds : 0;
}

/// Less the sweep's exchange, which may be more than the step waited for: a ring hides messages.
double StepModel::own_seconds(const StepTime& time) const {
  return std::max(time.seconds - exchange_seconds(time.bodies, time.layout), 0.1 * time.seconds);
}

/// Least squares of the relative errors with no coefficient under 0, one coefficient at a time.
StepModel::Form StepModel::fit(std::span<const StepTime> times) const {
  const bool ranks_vary = std::ranges::any_of(
      times, [&](const StepTime& time) { return time.layout.ranks != times[0].layout.ranks; });
  const std::size_t count =
      ranks_vary && !shape.exchange(1, 2) ? kTermTexts.size() : kTermsWithoutExchange;
  std::array<Terms, kTermTexts.size()> gram{};
  Terms moments{};
  double least_pair_seconds = INFINITY;
  for (const StepTime& time : times) {
    const Terms terms = terms_at(time.bodies, time.layout);
    const double weight = 1 / (time.seconds * time.seconds);
    const double seconds = own_seconds(time);
    for (std::size_t row = 0; row < count; ++row) {
      moments[row] += weight * terms[row] * seconds;
      for (std::size_t at = 0; at < count; ++at) gram[row][at] += weight * terms[row] * terms[at];
    }
    least_pair_seconds = std::min(least_pair_seconds, seconds / terms[0]);
  }
  // Pairs take time even where the sizes are too small to show it.
  const Terms least{0.1 * least_pair_seconds};
  constexpr int kRounds = 20'000;
  Form form;
  Terms& found = form.coefficients;
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t at = 0; at < count; ++at) {
      found[at] =
          std::max(found[at] + (moments[at] - dot(gram[at], found)) / gram[at][at], least[at]);
    }
  }
  double squares = 0;
  for (const StepTime& time : times) {
    squares += std::pow(
        (dot(found, terms_at(time.bodies, time.layout)) - own_seconds(time)) / time.seconds, 2);
  }
  form.misfit = std::sqrt(
      squares / std::max(static_cast<double>(times.size()) - static_cast<double>(count), 1.0));
  return form;
}

std::span<const StepTime> StepModel::nearest_largest(Layout layout) const {
  return std::ranges::min_element(
             largest_, {}, [&](const auto& each) { return doublings_between(each.first, layout); })
      ->second;
}

bool StepModel::is_beyond(double bodies, Layout layout) const {
  if (largest_.contains(layout)) return bodies > largest_.at(layout).back().bodies;
  return bodies > most_.bodies || layout.ranks > most_.layout.ranks ||
         layout.threads > most_.layout.threads;
}

Prediction StepModel::predict(double bodies, Layout layout) const {
  const std::span<const StepTime> largest = nearest_largest(layout);
  const StepTime& anchor = largest.back();
  const Form& form = own_forms_.contains(layout) ? own_forms_.at(layout) : common_form_;
  const Terms terms = terms_at(bodies, layout);
  const Terms anchor_terms = terms_at(anchor.bodies, anchor.layout);
  // The last doubling's sizes together, as one alone would pass on all its noise.
  std::vector<double> levels;
  for (const StepTime& time : largest)
    levels.push_back(own_seconds(time) /
                     dot(form.coefficients, terms_at(time.bodies, time.layout)));
  Terms coefficients = form.coefficients;
  for (double& each : coefficients) each *= median(levels);
  const double anchor_seconds = dot(coefficients, anchor_terms);
  const auto exchange = shape.exchange(bodies, layout.ranks);
  const double exchanging = exchange ? exchange->seconds : 0;
  const double seconds = dot(coefficients, terms) + exchanging;

  // How the largest N's time splits among the terms is a guess: it may be all pairs.
  const double if_all_pairs = anchor_seconds * terms[0] / anchor_terms[0] + exchanging;
  const double doubt = std::log(if_all_pairs / seconds) * (if_all_pairs > seconds ? 1 : 0.5);
  const std::string cache =
      shape.cache_between(most_rank_bytes_, shape.rank_bytes(bodies, layout.ranks));
  const auto square = [](double value) { return value * value; };
  Prediction prediction = Prediction::around(
      seconds,
      std::sqrt(square(std::max(kNinetyPercent * form.misfit, kLeastHalfWidth)) + square(doubt) +
                square(kPerDoublingOfBodies) * std::abs(std::log2(bodies / anchor.bodies)) +
                square(kPerDoublingOfWorkers * doublings_between(anchor.layout, layout)) +
                square(cache.empty() ? 0 : kPerCache)));
  prediction.basis = kByKnownForm;

  Cells parts;
  for (std::size_t at = 0; at < terms.size(); ++at) {
    if (coefficients[at] * anchor_terms[at] > 1e-6 * anchor_seconds ||
        coefficients[at] * terms[at] > 1e-6 * seconds)
      parts.push_back(fmt::format("{:.4g}{}", coefficients[at], kTermTexts[at]));
  }
  if (exchange) parts.push_back("the exchange, from the sweep's " + exchange->operation);
  prediction.known_form = join(parts, " + ");

  Cells caveats;
  if (!cache.empty())
    caveats.push_back(
        fmt::format("a rank's bodies outgrow the {}, which no measured run did", cache));
  if (coefficients[0] * anchor_terms[0] < 0.5 * anchor.seconds)
    caveats.push_back(
        fmt::format("pair forces take under half of the step at N={}, so their rate is uncertain",
                    anchor.bodies));
  if (exchange && exchange->ranks != layout.ranks)
    caveats.push_back(fmt::format("message times are taken from {} ranks, the nearest in the sweep",
                                  exchange->ranks));
  if (!exchange && layout.ranks > most_.layout.ranks)
    caveats.push_back(
        fmt::format("the exchange time is extrapolated from {}, without a sweep's rows",
                    counted(std::lround(most_.layout.ranks), "rank")));
  prediction.caveat = join(caveats, "; ");
  return prediction;
}

}  // namespace nbodymark
