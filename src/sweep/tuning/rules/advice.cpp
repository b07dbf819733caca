#include "src/sweep/tuning/rules/advice.hpp"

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

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace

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
