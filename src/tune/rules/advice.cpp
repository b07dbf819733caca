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
      "{} has {} new rule{}{}. To use it, keep it where every host can read it, and set:\n",
      file.string(), chosen, chosen == 1 ? "" : "s",
      kept == 0 ? "" : fmt::format(", and keeps {} for cases that this run did not time", kept));
}

std::string application_gain(const ProfiledRun& run, std::span<const ChosenRule> chosen) {
  double in_collectives = 0;
  double saved = 0;
  for (const CallsRow& calls : run.calls) {
    const std::optional<TimedAs> timed = timed_as(calls, run.ranks);
    if (!timed || !timed->is_blocking_collective) continue;
    const double seconds = calls.seconds / run.ranks;
    in_collectives += seconds;
    for (const auto& [rule, gains] : chosen) {
      if (rule.operation == timed->operation && rule.ranks == timed->ranks &&
          (!rule.sizes ||
           (timed->bytes >= rule.sizes->first_bytes && timed->bytes <= rule.sizes->last_bytes)))
        saved += seconds * (1 - 1 / geometric_mean(gains));
    }
  }
  const std::string context =
      fmt::format("It spends {:.1f}% of its {:.3g} s in blocking collectives",
                  100 * in_collectives / run.runtime, run.runtime);
  constexpr double kLeastShare = 0.001;
  if (saved < kLeastShare * run.runtime)
    return fmt::format("Tuning would not speed up {}. {}.\n", run.application, context);
  return fmt::format(
      "Tuning would speed up {} by at most {:.1f}%. {}, and no rule shortens the part that is "
      "waiting for late ranks.\n",
      run.application, 100 * saved / run.runtime, context);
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
