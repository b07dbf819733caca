#include "src/tune/rules/advice.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/table/aligned.hpp"

namespace nbodymark {
namespace {

std::string for_shell(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,";
  if (text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

std::string describe_rule(const TuningRule& rule) {
  return fmt::format("{} on {} ranks{} by {}", rule.operation->imb_name, rule.ranks,
                     rule.sizes ? fmt::format(" from {} to {} bytes", rule.sizes->first_bytes,
                                              rule.sizes->last_bytes)
                                : "",
                     rule.algorithm.name);
}

std::string file_summary(const std::filesystem::path& file, std::size_t chosen, std::size_t kept) {
  if (chosen + kept == 0)
    return fmt::format("The default is kept everywhere, so {} has no rules.\n", file.string());
  return fmt::format(
      "{} has {} new rule{}{}. To switch it on, where every host can read it:\n", file.string(),
      chosen, chosen == 1 ? "" : "s",
      kept == 0 ? "" : fmt::format(", and keeps {} for cases that this run did not time", kept));
}

std::string export_line(const Settings& settings) {
  std::string line = "export";
  for (const auto& [name, value] : settings) line += fmt::format(" {}={}", name, for_shell(value));
  return line + '\n';
}

std::string gain_table(std::span<const ChosenRule> chosen) {
  if (chosen.empty()) return "";
  std::vector<Cells> rows{
      {"operation", "ranks", "from bytes", "to bytes", "algorithm", "gain", "least", "most"}};
  const auto ratio = [](double gain) { return fmt::format("{:.2f}", gain); };
  for (const auto& [rule, gains] : chosen) {
    rows.push_back({std::string(rule.operation->imb_name), std::to_string(rule.ranks),
                    rule.sizes ? std::to_string(rule.sizes->first_bytes) : "0",
                    rule.sizes ? std::to_string(rule.sizes->last_bytes) : "any",
                    rule.algorithm.name, ratio(geometric_mean(gains)),
                    ratio(std::ranges::min(gains)), ratio(std::ranges::max(gains))});
  }
  return "\nThe gain to expect over a rule's sizes, from fresh timings:\n" + aligned_table(rows);
}

}  // namespace nbodymark
