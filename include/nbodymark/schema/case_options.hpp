#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace nbodymark {

/// A setting that changes how a collective is timed. They are written in this order.
// clang-format off
enum class Option : std::uint8_t {
  rails, rail, imb_before_2017, gpus, graph, aggregated_calls, blocking, cpu_time, off_cache, check,
  root_shift, no_sync, map, tests, separate_buffers, tensors, buffers, call, groups, mode, group,
  pairs, window, window_kind, sync, threads, forks, registered, spread, algorithm, replacement, stage,
  unknown  ///< all the words that a later release or a user has added
};
// clang-format on

/// The column `options`. Equal settings have equal text, in whatever order they were given.
class CaseOptions {
 public:
  CaseOptions() = default;
  /// From words such as "root_shift window=64".
  explicit CaseOptions(std::string_view text);

  void set(Option option) { values_[option].clear(); }
  void set(Option option, const auto& value) { values_[option] = fmt::to_string(value); }
  /// Returns false, and sets nothing, if the word is not an option.
  bool set_word(std::string_view word);
  void erase(Option option) { values_.erase(option); }

  [[nodiscard]] bool has(Option option) const { return values_.contains(option); }
  /// Empty if the option is not set, or takes no value.
  [[nodiscard]] std::string value(Option option) const {
    return has(option) ? values_.at(option) : "";
  }
  /// The algorithm or replacement that --tune or --guidelines timed; empty in any other run.
  [[nodiscard]] std::string candidate() const {
    return value(Option::algorithm) + value(Option::replacement);
  }
  [[nodiscard]] std::string text() const;
  auto operator<=>(const CaseOptions&) const = default;

 private:
  std::map<Option, std::string> values_;
};

}  // namespace nbodymark
