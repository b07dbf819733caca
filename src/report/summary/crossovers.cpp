#include <map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/nbody_row.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/rank_test.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

std::string lead_story(const std::string& a, const Curve& a_curve, const std::string& b,
                       const Curve& b_curve, bool rate) {
  std::vector<double> p_values;
  for (const auto& [size, item] : a_curve) {
    if (b_curve.contains(size))
      p_values.push_back(two_sided_p(item->values(), b_curve.at(size)->values()));
  }
  if (p_values.empty()) return "";
  p_values = holm_adjusted(p_values);

  std::vector<std::string> parts;
  std::vector<std::string> undecided;
  const std::string* leader = nullptr;
  double led_at = 0;
  auto p = p_values.begin();
  for (const auto& [size, item] : a_curve) {
    if (!b_curve.contains(size)) continue;
    if (*p++ > 0.05) {
      undecided.push_back(fmt::format("{:.0f}", size));
      continue;
    }
    const std::string* ahead = (item->median > b_curve.at(size)->median) == rate ? &a : &b;
    if (leader == nullptr) {
      parts.push_back(fmt::format("{} leads from N={:.0f}", *ahead, size));
    } else if (ahead != leader) {
      parts.push_back(
          fmt::format("{} overtakes between N={:.0f} and {:.0f}", *ahead, led_at, size));
    }
    leader = ahead;
    led_at = size;
  }
  if (leader == nullptr) return "the data cannot tell at any N";
  if (parts.size() == 1) parts.front() += " and is not overtaken";
  if (!undecided.empty()) parts.push_back("the data cannot tell at N=" + join(undecided, ", "));
  return join(parts, "; ");
}

}  // namespace

Section crossovers(const Cases& cases) {
  CaseTable table(cases, "overtakes", "Which backend leads, each in its best case",
                  {{"first"}, {"second"}, {"finding"}});
  const Names spanned{"backend", "kernel", "exchange", "mpi_ranks", "cpu_threads",
                      "hosts",   "gpus",   "isa",      "device",    "N"};
  const bool rate = higher_is_better(cases.metric(ResultKind::nbody));
  for (const auto& family : cases.grouped_without(ResultKind::nbody, spanned)) {
    std::map<std::string, Curve> best;
    for (const ResultCase* item : family) {
      if (cases.text(*item, "device").starts_with(kSimulatedDevice)) continue;
      const ResultCase*& holder = best[cases.text(*item, "backend")][cases.size(*item)];
      if (holder == nullptr || (item->median > holder->median) == rate) holder = item;
    }
    for (auto a = best.begin(); a != best.end(); ++a) {
      for (auto b = std::next(a); b != best.end(); ++b) {
        const std::string story = lead_story(a->first, a->second, b->first, b->second, rate);
        if (!story.empty()) table.add(*family.front(), spanned, {a->first, b->first, story});
      }
    }
  }
  return table.finish();
}

}  // namespace nbodymark
