#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/report/model/step/exchange_times.hpp"

namespace nbodymark {

struct Layout {
  double ranks;
  double threads;

  auto operator<=>(const Layout&) const = default;
};

/// What one step of an n-body case moves and holds, as src/nbody/engine/ has it.
class StepShape {
 public:
  /// `key` gives the case's cell in a column, or nothing where the file lacks it.
  StepShape(const std::function<std::string(std::string_view)>& key, double evaluations,
            std::vector<double> cache_bytes, const ExchangeTimes& sweep);

  /// The time of a step's messages, from the sweep's rows; nothing without them, or on one rank.
  [[nodiscard]] std::optional<ExchangeTimes::Hop> exchange(double bodies, double ranks) const;
  /// The positions, masses and forces that one rank's kernel goes over.
  [[nodiscard]] double rank_bytes(double bodies, double ranks) const;
  /// Names the largest cache on record that holds the one but not the other; empty if none does.
  [[nodiscard]] std::string cache_between(double measured_bytes, double forecast_bytes) const;

  double evaluations_per_step;

 private:
  std::string transport_;  ///< empty for a backend without one
  bool is_ring_;
  bool is_symmetric_;
  double real_bytes_;
  std::vector<double> cache_bytes_;  ///< from L1 up
  const ExchangeTimes* sweep_;
};

}  // namespace nbodymark
