#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// Whatever a scheduler, container runtime or logger put before every line of one log. Such
/// prefixes have no common form, but they also stand before the benchmarks' own headings.
class LinePrefixes {
 public:
  LinePrefixes() = default;
  explicit LinePrefixes(std::string_view log);

  /// Returns whether the line had a prefix.
  bool remove_from(std::string& line) const;

 private:
  std::vector<std::string> shapes_;  ///< the longest first
};

}  // namespace nbodymark
