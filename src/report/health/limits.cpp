#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/report/health/launch.hpp"

namespace nbodymark {

void apply_limit(const Rule& rule, bool is_missed, Finding& finding) {
  const Column* column = find_column(rule.bound.column);
  const auto* gauge = std::ranges::find(kGauges, rule.bound.column, &Gauge::column);
  finding.figure = rule.bound.column;
  if (column != nullptr) finding.unit = column->unit == "µs" ? "us" : column->unit;
  if (gauge != kGauges.end()) finding.unit = gauge->unit;
  finding.limit = rule.bound.number;
  if (!is_missed) return;
  finding.verdict = HealthVerdict::limit;
  finding.cause =
      fmt::format("misses {}{}{}", rule.bound.column, rule.bound.relation, rule.bound.value);
  finding.unconfirmed = finding.usual && rule.bound.holds(*finding.usual);
  if (finding.usual && !finding.unconfirmed) finding.cause += ", as most do";
}

std::string suggest_limit(const HostSeries& series, std::string_view column,
                          const std::vector<double>& medians, double share) {
  constexpr double kRoom = 0.95;  // beyond the worst healthy subject; it covers the rounding too
  const double usual = median(medians);
  const auto [least, most] = std::ranges::minmax(medians);
  const bool is_rate = higher_is_better(column);
  const double by_share = has_unit(column, "%") ? usual + 100 * (1 - share) : usual / share;
  return fmt::format(
      "{}{}{:.3g}{}{}", column, is_rate ? ">=" : "<=",
      is_rate ? std::min(usual * share, least * kRoom) : std::max(by_share, most / kRoom),
      series.scope.empty() ? "" : " where ", series.scope);
}

void write_limits(const Health& health, const std::string& path) {
  if (!health.passed()) {
    throw Error(ExitCode::wrong,
                fmt::format("{} is not written: limits come from a run that passes", path));
  }
  // Series may differ in a key that no rule names, and then the laxer rule serves both.
  std::map<std::string, Rule> rules;
  for (const Distribution& spread : health.distributions) {
    if (spread.suggested_limit.empty()) continue;
    const Rule rule(spread.suggested_limit, path);
    const std::size_t scope = std::min(rule.text.find(' '), rule.text.size());
    Rule& kept = rules.try_emplace(spread.column + rule.text.substr(scope), rule).first->second;
    if (!kept.bound.holds(rule.bound.number.value_or(0))) kept = rule;
  }
  std::string text = fmt::format(
      "# Limits for nbodymark-health: a margin short of the usual figures of {} healthy host(s).\n",
      health.hosts.size());
  for (const auto& [scope, rule] : rules) text += rule.text + '\n';
  replace_file(path, text);
}

}  // namespace nbodymark
