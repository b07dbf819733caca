#include "src/tune/rules/tuning_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kConditionPrefix = "# Tuned with ";

/// Takes "NAME=value" if it is a condition that a shell can export and a comment can hold.
bool add_condition(const Library& library, std::string_view assignment, Settings& conditions) {
  const std::string_view name = assignment.substr(0, assignment.find('='));
  const bool is_condition =
      name.size() + 1 < assignment.size() &&
      assignment.find_first_of("\r\n") == std::string::npos &&
      std::ranges::all_of(
          name, [](unsigned char letter) { return letter == '_' || std::isalnum(letter) != 0; }) &&
      library.affects_algorithms(name);
  if (is_condition) conditions.emplace(name, trim(assignment.substr(name.size() + 1)));
  return is_condition;
}

}  // namespace

Settings current_conditions(const Library& library) {
  Settings conditions;
  for (char** entry = environ; *entry != nullptr; ++entry)
    add_condition(library, *entry, conditions);
  return conditions;
}

TuningFile read_tuning_file(const Library& library, const std::filesystem::path& path,
                            std::string_view text) try {
  TuningFile file;
  std::string rules_text;
  for (const std::string_view line : filled_lines(without_byte_order_mark(text))) {
    if (!line.starts_with(kConditionPrefix) ||
        !add_condition(library, line.substr(kConditionPrefix.size()), file.conditions))
      rules_text.append(line) += '\n';
  }
  if (!rules_text.empty()) file.rules = library.rules_in(rules_text);
  for (const auto& [name, value] : current_conditions(library)) {
    const std::string& stored = file.conditions.try_emplace(name, value).first->second;
    if (stored != value)
      throw usage_error("its rules were tuned with {0}={1}, and this run has {0}={2}", name, stored,
                        value);
  }
  return file;
} catch (const Error& error) {
  throw usage_error("--tune would overwrite {}, but {}; name another file", path.string(),
                    error.what());
}

void sort_rules(std::vector<TuningRule>& rules) {
  std::ranges::sort(rules, {}, [](const TuningRule& rule) {
    return std::tuple(rule.operation->name, rule.ranks, rule.sizes ? rule.sizes->first_bytes : 0);
  });
}

std::string tuning_file_text(const Library& library, const TuningFile& file) {
  std::string text = library.file_text(file.rules);
  if (file.rules.empty() || !library.allows_comments()) return text;
  for (const auto& [name, value] : file.conditions)
    text += fmt::format("{}{}={}\n", kConditionPrefix, name, value);
  return text;
}

std::vector<TuningRule> outside_of(const TimedRange& timed, std::span<const TuningRule> rules) {
  std::vector<TuningRule> parts;
  for (const TuningRule& rule : rules) {
    if (rule.operation != timed.operation || rule.ranks != timed.ranks) {
      parts.push_back(rule);
    } else if (rule.sizes && timed.sizes) {
      const auto [first, last] = *rule.sizes;
      if (first < timed.sizes->first_bytes)
        parts.emplace_back(rule).sizes = {first, std::min(last, timed.sizes->first_bytes - 1)};
      if (last > timed.sizes->last_bytes)
        parts.emplace_back(rule).sizes = {std::max(first, timed.sizes->last_bytes + 1), last};
    }
  }
  return parts;
}

}  // namespace nbodymark
