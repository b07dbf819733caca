#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace nbodymark {

/// The library's own settings, through MPI_T. It must end before MPI does, or Open MPI 4.1 crashes.
class ControlVariables {
 public:
  ControlVariables();
  ~ControlVariables();  // NOLINT(performance-trivially-destructible): only without MPI_T
  ControlVariables(const ControlVariables&) = delete;
  ControlVariables& operator=(const ControlVariables&) = delete;

  /// Of an int or a bool; nothing if there is no such variable.
  [[nodiscard]] std::optional<int> number(const std::string& name) const;
  /// Empty if there is no such variable.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::string description(const std::string& name) const;
  [[nodiscard]] std::vector<std::pair<int, std::string>> named_values(
      const std::string& name) const;

  /// Tries to write the value that it has.
  [[nodiscard]] bool is_writable(const std::string& name) const;
  /// Returns the value before.
  int exchange(const std::string& name, int value);
};

}  // namespace nbodymark
