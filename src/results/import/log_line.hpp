#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/results/import/line_prefixes.hpp"

namespace nbodymark {

/// One line of a log, less launchers' prefixes and libraries' chatter, and split into words.
class LogLine {
 public:
  /// `hosts` tells where chatter begins when it is glued to a row.
  void read(std::string_view as_logged, const std::vector<std::string>& hosts,
            const LinePrefixes& prefixes);

  [[nodiscard]] bool has(std::string_view part) const {
    return text.find(part) != std::string::npos;
  }
  /// The word after the first that is `word`, with or without a # before it; empty if there is
  /// none.
  [[nodiscard]] std::string_view after(std::string_view word) const;
  [[nodiscard]] bool is_comment() const { return !words.empty() && words.front().starts_with('#'); }
  [[nodiscard]] bool begins_with_number() const;
  [[nodiscard]] bool all_numbers() const;
  /// "..." or the like.
  [[nodiscard]] bool is_elision() const;
  /// Whether it is a row of numbers, some of which may be damaged.
  [[nodiscard]] bool looks_like_a_row() const;
  /// Whether a launcher, library or shell says here that the job died.
  [[nodiscard]] bool tells_of_a_crash() const;

  std::size_t number = 0;
  bool ends_file_abruptly = false;  ///< it is the last, and has no line end
  bool is_tagged = false;  ///< by a launcher, so a rank printed it and not the user's script
  bool had_common_prefix = false;  ///< one that the log's headings have too
  std::string_view raw;
  std::string text;
  std::vector<std::string_view> words;  ///< into `text`; bars separate them too

 private:
  void remove_delimiters();

  char delimiter_ = ' ';  ///< of the last headings
};

std::optional<std::uint64_t> whole_number(std::string_view word);
/// A rank, or a count of them.
std::optional<int> small_number(std::string_view word);

/// The last value in a command line of a flag among the blank-separated `names`, which may have one
/// dash or two, and a blank or = after it. Empty if there is none.
std::string_view flag_value(std::span<const std::string> words, std::string_view names);

}  // namespace nbodymark
