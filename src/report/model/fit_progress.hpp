#pragma once

#include <cstddef>
#include <string>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/stopwatch.hpp"

namespace nbodymark {

/// A line on stderr every few seconds, so that a short study prints none.
class FitProgress {
 public:
  explicit FitProgress(std::size_t models, double quiet_seconds = 3)
      : models_(models), quiet_seconds_(quiet_seconds) {}

  /// `share` of the current model is done.
  void show(const std::string& name, double share) {
    if (since_last_line_.seconds() < quiet_seconds_) return;
    since_last_line_ = {};
    print_note(fmt::format(
        "[{:3.0f}%] fitting {}",
        100 * (static_cast<double>(done_) + share) / static_cast<double>(models_), name));
  }
  void next_model() { ++done_; }

 private:
  std::size_t models_;
  double quiet_seconds_;
  std::size_t done_ = 0;
  Stopwatch since_last_line_;
};

}  // namespace nbodymark
