#pragma once

#include <cstddef>
#include <string_view>

#include "nbodymark/core/stopwatch.hpp"

namespace nbodymark {

/// Progress on stderr: a bar with the time left on a terminal, plain lines in a batch log.
class Progress {
 public:
  /// Until this call, it shows nothing.
  void begin(std::size_t total_units);

  /// Says what starts now. A log gets a line only where `milestone` is set.
  void show(std::string_view activity, bool milestone);
  void advance() { ++done_units_; }
  /// Takes the bar off the terminal, to make room for another message.
  void erase() const;

 private:
  std::size_t total_units_ = 0;
  std::size_t done_units_ = 0;
  bool on_terminal_ = false;
  Stopwatch elapsed_;
};

}  // namespace nbodymark
