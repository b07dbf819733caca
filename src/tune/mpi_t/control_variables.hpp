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

  /// The value of an int or bool variable; nothing if there is no such variable.
  [[nodiscard]] std::optional<int> number(const std::string& name) const;
  /// Empty if there is no such variable.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::string description(const std::string& name) const;
  [[nodiscard]] std::vector<std::pair<int, std::string>> named_values(
      const std::string& name) const;

  /// Tests this by writing back the current value.
  [[nodiscard]] bool is_writable(const std::string& name) const;
  /// Returns the previous value.
  int exchange(const std::string& name, int value);
};

}  // namespace nbodymark
