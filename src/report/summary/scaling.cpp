#include "src/report/summary/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

using Bases = std::map<const ResultCase*, const ResultCase*>;

/// GPUs, or else cores. The old 11-column layout's counts describe the launch, and give none.
Figure workers_of(const Dataset& dataset, const ResultCase& item) {
  const Figure gpus = dataset.number(item, "gpus");
  if (!gpus || *gpus > 0) return gpus;
  return dataset.number(item, "cpu_threads").value_or(1) *
         dataset.number(item, "mpi_ranks").value_or(1);
}

/// `family` has the fewest workers first. Rounding N to a whole number or a block moves the load a
/// little.
void add_weak_bases(const Dataset& dataset, const std::vector<const ResultCase*>& family,
                    Bases& bases) {
  const auto workers = [&](const ResultCase* item) {
    return workers_of(dataset, *item).value_or(1);
  };
  const auto load = [&](const ResultCase* item) {
    return std::pow(dataset.size(*item), 2) / workers(item);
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

Bases bases_of(const Dataset& dataset) {
  Bases bases;
  const std::string metric = dataset.metric(ResultKind::nbody);
  if (metric != "interactions_per_second" && metric != "seconds_per_step") return bases;
  const auto workers = [&](const ResultCase* item) { return workers_of(dataset, *item); };
  std::vector<std::string_view> spread{"backend",     "exchange", "mpi_ranks",
                                       "cpu_threads", "hosts",    "gpus"};
  for (const auto& family : dataset.grouped_without(ResultKind::nbody, spread)) {
    const ResultCase* base = std::ranges::min(family, {}, workers);
    for (const ResultCase* item : family) {
      if (family.size() > 1) bases[item] = base;
    }
  }
  if (metric != "interactions_per_second") return bases;  // only a rate compares across N

  spread.emplace_back("N");
  for (auto& family : dataset.grouped_without(ResultKind::nbody, spread)) {
    std::ranges::sort(family, {},
                      [&](const ResultCase* item) { return std::pair(workers(item), item); });
    add_weak_bases(dataset, family, bases);
  }
  return bases;
}

}  // namespace

Scaling::Scaling(const Dataset& dataset) : dataset_(dataset), bases_(bases_of(dataset)) {}

double Scaling::speedup_at(const ResultCase& item, double value) const {
  const double base_value = median(bases_.at(&item)->values);
  return higher_is_better(dataset_.metric(item.kind)) ? value / base_value : base_value / value;
}

Figure Scaling::ideal_speedup(const ResultCase& item) const {
  const Figure workers = workers_of(dataset_, item);
  const Figure base_workers = workers_of(dataset_, *bases_.at(&item));
  return workers && base_workers ? Figure(*workers / *base_workers) : Figure();
}

Figure Scaling::figure(const ResultCase& item, std::string_view column) const {
  if (!bases_.contains(&item)) return {};
  const double speedup = speedup_at(item, median(item.values));
  if (column == "speedup") return speedup;
  const Figure ideal = ideal_speedup(item);
  return ideal ? Figure(speedup / *ideal) : Figure();
}

std::vector<ReportCell> Scaling::cells(const ResultCase& item,
                                       const std::optional<Interval>& interval) const {
  if (!bases_.contains(&item)) return {};
  const ResultCase& base = *bases_.at(&item);
  const Figure base_workers = workers_of(dataset_, base);
  const bool weak = dataset_.size(item) != dataset_.size(base);
  Figure low;
  Figure high;
  if (interval) {
    low = speedup_at(item, interval->low);
    high = speedup_at(item, interval->high);
    if (low > high) std::swap(low, high);
  }
  return {workers_of(dataset_, item),
          figure(item, "speedup"),
          low,
          high,
          ideal_speedup(item),
          figure(item, "efficiency"),
          dataset_.text(base, "backend") +
              (base_workers ? fmt::format(" on {}", *base_workers) : "") +
              (weak ? fmt::format(" at N={} (weak)", dataset_.text(base, "N")) : ""),
          weak ? dataset_.text(base, "N") : ""};
}

}  // namespace nbodymark
