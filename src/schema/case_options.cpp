#include "nbodymark/schema/case_options.hpp"

#include <algorithm>
#include <array>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

/// In the order of the enum.
// clang-format off
constexpr auto kOptionNames = std::to_array<std::string_view>({
    "rails", "rail", "imb_before_2017", "gpus", "graph", "agg", "blocking", "cputime", "off_cache",
    "check", "root_shift", "sync=off", "map", "tests", "buffers=multiple", "tensors", "buffers",
    "call", "groups", "mode", "group", "pairs", "window", "win", "sync", "threads", "forks",
    "registered", "spread", "algorithm", "replacement", "stage"});
// clang-format on
static_assert(kOptionNames.size() == static_cast<std::size_t>(Option::unknown));

}  // namespace

CaseOptions::CaseOptions(std::string_view text) {
  std::vector<std::string> unknown;
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty() && !set_word(word)) unknown.emplace_back(word);
  }
  if (!unknown.empty()) set(Option::unknown, join(unknown, " "));
}

bool CaseOptions::set_word(std::string_view word) {
  const auto* name = std::ranges::find(kOptionNames, word);
  if (name == kOptionNames.end())
    name = std::ranges::find(kOptionNames, word.substr(0, word.find('=')));
  if (name == kOptionNames.end()) return false;
  set(static_cast<Option>(name - kOptionNames.begin()),
      word.substr(std::min(name->size() + 1, word.size())));
  return true;
}

std::string CaseOptions::text() const {
  std::vector<std::string> words;
  for (const auto& [option, value] : values_) {
    words.push_back(option == Option::unknown
                        ? value
                        : fmt::format("{}{}{}", kOptionNames.at(static_cast<std::size_t>(option)),
                                      value.empty() ? "" : "=", value));
  }
  return join(words, " ");
}

}  // namespace nbodymark
