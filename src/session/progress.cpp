#include "nbodymark/session/progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>

#include "nbodymark/core/error.hpp"

namespace nbodymark {

void Progress::begin(std::size_t total_units) {
  total_units_ = total_units;
  on_terminal_ = total_units > 0 && isatty(STDERR_FILENO) != 0;
  elapsed_ = {};
}

void Progress::show(std::string_view activity, bool milestone) {
  if (total_units_ == 0) return;
  const double done = static_cast<double>(done_units_) / static_cast<double>(total_units_);
  if (!on_terminal_) {
    if (milestone) print_note(fmt::format("[{:3.0f}%] {}", 100 * done, activity));
    return;
  }
  constexpr int kBarWidth = 20;
  const std::string bar(static_cast<std::size_t>(done * kBarWidth), '#');
  const std::string left =
      done > 0 ? fmt::format("{:.0f} s left, ", elapsed_.seconds() * (1 - done) / done) : "";
  erase();
  fmt::print(stderr, "[{:<{}}] {}{}", bar, kBarWidth, left, activity);
}

void Progress::erase() const {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

}  // namespace nbodymark
