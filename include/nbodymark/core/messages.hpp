#pragma once

#include <string>
#include <utility>
#include <vector>

#include "nbodymark/core/error.hpp"

namespace nbodymark {

/// Notes, warnings and errors from an analysis. Only a program's main function prints them.
struct Messages {
  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    lines.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    note("warning: {}", fmt::format(format, std::forward<Args>(args)...));
  }
  /// A reason for a verdict of failure.
  template <class... Args>
  void fail(fmt::format_string<Args...> format, Args&&... args) {
    note("error: {}", fmt::format(format, std::forward<Args>(args)...));
  }

  /// Prints them to stderr, and forgets them.
  void flush() {
    for (const std::string& line : std::exchange(lines, {})) print_note(line);
  }

  std::vector<std::string> lines;
};

}  // namespace nbodymark
