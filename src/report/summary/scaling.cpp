#include "src/report/summary/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

using Bases = std::map<const ResultCase*, const ResultCase*>;

/// GPUs, or else cores. The old 11-column layout's counts describe the job, and give none.
Number workers_of(const Cases& cases, const ResultCase& item) {
  const Number gpus = cases.number(item, "gpus");
  if (!gpus || *gpus > 0) return gpus;
  return cases.number(item, "cpu_threads").value_or(1) *
         cases.number(item, "mpi_ranks").value_or(1);
}

/// `family` has the fewest workers first. Rounding N to a whole number or a block moves the load a
/// little.
void add_weak_bases(const Cases& cases, const CaseList& family, Bases& bases) {
  const auto workers = [&](const ResultCase* item) { return workers_of(cases, *item).value_or(1); };
  const auto load = [&](const ResultCase* item) {
    return std::pow(cases.size(*item), 2) / workers(item);
  };
  const auto fewest_end = std::ranges::upper_bound(family, workers(family.front()), {}, workers);
  for (auto item = fewest_end; item != family.end(); ++item) {
    if (bases.contains(*item) && workers(bases[*item]) < workers(*item)) continue;
    const auto base = std::find_if(family.begin(), fewest_end, [&](const ResultCase* other) {
      return std::abs(load(other) / load(*item) - 1) < 0.02;
    });
    if (base != fewest_end) bases[*item] = *base;
  }
}

Bases bases_of(const Cases& cases) {
  Bases bases;
  const std::string metric = cases.metric(ResultKind::nbody);
  if (metric != "interactions_per_second" && metric != "seconds_per_step") return bases;
  const auto workers = [&](const ResultCase* item) { return workers_of(cases, *item); };
  Names spread{"backend", "exchange", "mpi_ranks", "cpu_threads", "hosts", "gpus", "setup"};
  for (const auto& family : cases.grouped_without(ResultKind::nbody, spread)) {
    const ResultCase* base = std::ranges::min(family, {}, workers);
    for (const ResultCase* item : family) {
      if (family.size() > 1) bases[item] = base;
    }
  }
  if (metric != "interactions_per_second") return bases;  // only a rate compares across N

  spread.emplace_back("N");
  for (auto& family : cases.grouped_without(ResultKind::nbody, spread)) {
    std::ranges::sort(family, {},
                      [&](const ResultCase* item) { return std::pair(workers(item), item); });
    add_weak_bases(cases, family, bases);
  }
  return bases;
}

}  // namespace

Scaling::Scaling(const Cases& cases) : cases_(cases), bases_(bases_of(cases)) {}

double Scaling::speedup_at(const ResultCase& item, double own) const {
  const double base_value = bases_.at(&item)->median;
  return higher_is_better(cases_.metric(item.kind)) ? own / base_value : base_value / own;
}

Number Scaling::ideal_speedup(const ResultCase& item) const {
  const Number workers = workers_of(cases_, item);
  const Number base_workers = workers_of(cases_, *bases_.at(&item));
  return workers && base_workers ? Number(*workers / *base_workers) : Number();
}

Number Scaling::value(const ResultCase& item, std::string_view column) const {
  if (!bases_.contains(&item)) return {};
  const double speedup = speedup_at(item, item.median);
  if (column == "speedup") return speedup;
  const Number ideal = ideal_speedup(item);
  return ideal ? Number(speedup / *ideal) : Number();
}

std::vector<TableCell> Scaling::cells(const ResultCase& item,
                                      const std::optional<Interval>& interval) const {
  if (!bases_.contains(&item)) return {};
  const ResultCase& base = *bases_.at(&item);
  const Number base_workers = workers_of(cases_, base);
  const bool weak = cases_.size(item) != cases_.size(base);
  Number low;
  Number high;
  if (interval) {
    low = speedup_at(item, interval->low);
    high = speedup_at(item, interval->high);
    if (low > high) std::swap(low, high);
  }
  return {workers_of(cases_, item),
          value(item, "speedup"),
          low,
          high,
          ideal_speedup(item),
          value(item, "efficiency"),
          cases_.text(base, "backend") +
              (base_workers ? fmt::format(" on {}", *base_workers) : "") +
              (weak ? fmt::format(" at N={} (weak)", cases_.text(base, "N")) : ""),
          weak ? cases_.text(base, "N") : ""};
}

}  // namespace nbodymark
