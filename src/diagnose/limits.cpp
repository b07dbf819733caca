#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/diagnose/evidence.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kHeading = "# Limits for nbodymark-health: a margin short of";

/// The column and the scope, which a newer rule for the same thing has too.
std::string subject_of(const Rule& rule) {
  return rule.bound.column +
         rule.text.substr(std::min(rule.text.find(" where "), rule.text.size()));
}

void require_own_limits(std::string_view text, const std::string& path) {
  if (text.empty()) return;
  if (text.find(kHeading) == std::string_view::npos) {
    throw usage_error(
        "--write-limits would overwrite {}, which it did not write; name another file", path);
  }
  parse_limits(text, path);
}

/// The file's lines but its heading and the rules that `newer` replaces. A rule with a comment
/// behind it is the user's own, and stays.
Cells lines_to_keep(std::string_view text, const std::string& path,
                    const std::map<std::string, Rule>& newer) {
  Cells kept;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (line.empty() || line.starts_with(kHeading)) continue;
    if (!line.starts_with('#')) {
      const Rule rule = parse_limits(line, path).at(0);
      if (rule.text == line && newer.contains(subject_of(rule))) continue;
    }
    kept.emplace_back(line);
  }
  return kept;
}

}  // namespace

void apply_limit(const Rule& rule, bool is_missed, Finding& finding) {
  const Column* column = find_column(rule.bound.column);
  const auto* metric = std::ranges::find(kHealthMetrics, rule.bound.column, &HealthMetric::column);
  finding.metric = rule.bound.column;
  if (column != nullptr) finding.unit = column->unit == "µs" ? "us" : column->unit;
  if (metric != kHealthMetrics.end()) finding.unit = metric->unit;
  finding.scale = higher_is_better(rule.bound.column) ? Scale::rate : Scale::time;
  if (metric != kHealthMetrics.end()) finding.scale = metric->scale;
  finding.limit = rule.bound.number;
  if (!is_missed) return;
  finding.verdict = HealthVerdict::limit;
  finding.cause =
      fmt::format("misses {}{}{}", rule.bound.column, rule.bound.relation, rule.bound.value);
  finding.unconfirmed = finding.baseline && rule.bound.holds(*finding.baseline);
  if (finding.baseline && !finding.unconfirmed) finding.cause += ", as most do";
}

std::string suggest_limit(const HostSeries& series, std::string_view column,
                          const std::vector<double>& medians, double share) {
  constexpr double kRoom = 0.95;  // beyond the worst healthy subject; it covers the rounding too
  const double baseline = median(medians);
  const auto [least, most] = std::ranges::minmax(medians);
  const bool is_rate = higher_is_better(column);
  const double by_share = has_unit(column, "%") ? baseline + 100 * (1 - share) : baseline / share;
  return fmt::format(
      "{}{}{:.3g}{}{}", column, is_rate ? ">=" : "<=",
      is_rate ? std::min(baseline * share, least * kRoom) : std::max(by_share, most / kRoom),
      series.scope.empty() ? "" : " where ", series.scope);
}

void require_limits_writable(const std::string& path) {
  constexpr std::size_t kLargestBytes = 1 << 20;
  require_replaceable(path);
  require_own_limits(read_start(path, kLargestBytes), path);
}

void write_limits(const Diagnosis& diagnosis, const std::string& path, Messages& messages) {
  if (!diagnosis.passed()) {
    throw Error(
        ExitCode::wrong,
        fmt::format("{} is not written, because limits can only come from a run that passes",
                    path));
  }
  // Series may differ in a key that no rule names, and then the laxer rule serves both.
  std::map<std::string, Rule> rules;
  for (const Distribution& spread : diagnosis.distributions) {
    if (spread.suggested_limit.empty()) continue;
    const Rule rule(spread.suggested_limit, path);
    Rule& kept = rules.try_emplace(subject_of(rule), rule).first->second;
    if (!kept.bound.holds(rule.bound.number.value_or(0))) kept = rule;
  }
  edit_file(path, [&](std::string_view old) {
    require_own_limits(old, path);
    std::string text = fmt::format("{} the medians of {}.\n", kHeading,
                                   counted(diagnosis.hosts.size(), "healthy host"));
    for (const auto& [subject, rule] : rules) text += rule.text + '\n';
    const Cells kept = lines_to_keep(old, path, rules);
    if (kept.empty()) return text;
    messages.note("the lines of {} that this run does not replace are kept at the end of the file",
                  path);
    return text + join(kept, "\n") + '\n';
  });
}

}  // namespace nbodymark
