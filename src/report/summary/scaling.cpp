#include "src/report/summary/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbodymark/core/text.hpp"
#include "src/report/summary/time_shares.hpp"

namespace nbodymark {
namespace {

using Speedups = std::vector<Speedup>;

/// The keys in which a case may differ from its base, beside N.
Names spread_keys() {
  return {"backend", "exchange", "mpi_ranks", "cpu_threads", "hosts", "gpus", "setup"};
}

Number started_workers(const Cases& cases, const ResultCase* item) {
  const Number gpus = cases.number(*item, "gpus");
  if (!gpus || *gpus > 0) return gpus;
  return cases.number(*item, "cpu_threads").value_or(1) *
         cases.number(*item, "mpi_ranks").value_or(1);
}

Speedups strong_speedups(const Cases& cases) {
  Speedups all;
  for (const CaseList& family : cases.grouped_without(ResultKind::nbody, spread_keys())) {
    if (family.size() == 1) continue;
    const ResultCase* base =
        std::ranges::min(family, {}, [&](auto item) { return started_workers(cases, item); });
    for (const ResultCase* item : family) all.push_back({item, base});
  }
  return all;
}

/// A case may be its own base.
Speedups weak_speedups(const Cases& cases) {
  struct Loaded {
    double pairs;  ///< for each worker
    double workers;
    const ResultCase* item;
  };
  Names spread = spread_keys();
  spread.emplace_back("N");
  Speedups all;
  for (const CaseList& family : cases.grouped_without(ResultKind::nbody, spread)) {
    std::vector<Loaded> loads;
    for (const ResultCase* item : family) {
      if (const Number workers = started_workers(cases, item); workers > 0.0)
        loads.push_back({std::pow(cases.size(*item), 2) / *workers, *workers, item});
    }
    std::vector<Loaded> sorted = loads;
    std::ranges::sort(sorted, {}, &Loaded::pairs);
    for (const Loaded& own : loads) {
      // Rounding N to a whole number or a block moves the load a little.
      const double slack = own.pairs * std::max(0.02, 1.1 / std::max(1.0, cases.size(*own.item)));
      const auto base = std::ranges::min_element(
          std::ranges::lower_bound(sorted, own.pairs - slack, {}, &Loaded::pairs),
          std::ranges::upper_bound(sorted, own.pairs + slack, {}, &Loaded::pairs), {},
          [&](const Loaded& other) {
            // A curve that starts on several workers has its own first point for a base.
            const bool is_foreign = other.workers > 1 && cases.text(*other.item, "backend") !=
                                                             cases.text(*own.item, "backend");
            return std::tuple(other.workers, is_foreign, std::abs(other.pairs - own.pairs),
                              other.item);
          });
      all.push_back({own.item, base->item, true});
    }
  }
  return all;
}

/// A curve has one base, and follows ranks at a fixed number of threads, or threads on one rank.
std::vector<Speedups> split_into_curves(const Cases& cases, const Speedups& speedups) {
  std::map<std::pair<const ResultCase*, Cells>, std::size_t> places;
  std::vector<Speedups> curves;
  for (const Speedup& speedup : speedups) {
    const auto text = [&](const char* key) { return cases.text(*speedup.item, key); };
    const Cells series{text("backend"), text("exchange"), text("setup"),
                       text("exchange") == "none" ? "" : text("cpu_threads")};
    const auto [place, is_new] = places.try_emplace({speedup.base, series}, curves.size());
    (is_new ? curves.emplace_back() : curves[place->second]).push_back(speedup);
  }
  for (Speedups& curve : curves)
    std::ranges::stable_sort(curve, {},
                             [&](auto& one) { return started_workers(cases, one.item); });
  return curves;
}

std::optional<Cases> cases_with_bases(const Cases& selected) {
  Grouping grouping = selected.grouping;
  Filter& where = grouping.where.emplace(selected.results.where);
  const auto may_hide_bases = [](const ColumnFilter& filter) {
    return is_among(lower_case(filter.column), "n mpi_ranks cpu_threads cores hosts gpus");
  };
  if (selected.keys.find("N") == nullptr || std::erase_if(where, may_hide_bases) == 0)
    return std::nullopt;
  return std::optional<Cases>(std::in_place, selected.results, grouping);
}

}  // namespace

WorkerCount::WorkerCount(const Cases& cases, const ResultCase& item)
    : started(started_workers(cases, &item)), hardware(started) {
  const std::vector<double> cores = cases.results["cores"].numbers(item.rows);
  if (started && !cores.empty())
    hardware = std::clamp(median(cores), std::min(1.0, *started), *started);
}

Scaling::Scaling(const Cases& cases)
    : selected_(cases),
      with_bases_(cases_with_bases(cases)),
      cases_(with_bases_ ? *with_bases_ : cases) {
  find_speedups();
  for (const auto& [item, speedup] : chosen_) {
    if (started_workers(cases_, speedup.base) < started_workers(cases_, item))
      scaled_bases_.insert(speedup.base);
  }
  if (with_bases_) keep_only(cases);
}

void Scaling::keep_only(const Cases& selected) {
  std::map<RowIndex, const ResultCase*> by_first_row;
  for (const ResultCase& item : selected.all) by_first_row[item.all_rows().front()] = &item;
  // Points the speed-up at the selected case. Returns false if there is none.
  const auto select = [&](Speedup& speedup) {
    const RowSpan rows = speedup.item->all_rows();
    const auto row =
        std::ranges::find_if(rows, [&](RowIndex own) { return by_first_row.contains(own); });
    if (row != rows.end()) speedup.item = by_first_row[*row];
    return row != rows.end();
  };
  for (auto [item, speedup] : std::exchange(chosen_, {})) {
    if (select(speedup)) chosen_.emplace(speedup.item, speedup);
  }
  for (Speedup speedup : std::exchange(curves_, {})) {
    if (select(speedup)) curves_.push_back(speedup);
  }
}

void Scaling::find_speedups() {
  const Cases& cases = cases_;
  const std::string metric = cases.metric(ResultKind::nbody);
  if (metric != "interactions_per_second" && metric != "seconds_per_step") return;
  const auto workers = [&](const ResultCase* item) { return started_workers(cases, item); };
  const auto rises = [&](const Speedups& curve) {
    return workers(curve.front().item) < workers(curve.back().item);
  };
  const auto has_fewer = [&](const Speedup& one) { return workers(one.base) < workers(one.item); };

  std::set<const ResultCase*> in_strong_curve;
  for (const Speedups& curve : split_into_curves(cases, strong_speedups(cases))) {
    for (const Speedup& speedup : curve) {
      chosen_.emplace(speedup.item, speedup);
      if (!rises(curve)) continue;
      in_strong_curve.insert(speedup.item);
      curves_.push_back(speedup);
    }
  }
  if (metric != "interactions_per_second") return;  // only a rate compares across N

  for (const Speedups& curve : split_into_curves(cases, weak_speedups(cases))) {
    // Strong curves at doubling sizes hold weak pairs by chance, which make no study.
    bool is_study = false;
    for (const Speedup& speedup : curve) {
      const auto strong = chosen_.find(speedup.item);
      if (!has_fewer(speedup) || in_strong_curve.contains(speedup.item) ||
          (strong != chosen_.end() && has_fewer(strong->second) && !rises(curve)))
        continue;
      chosen_.insert_or_assign(speedup.item, speedup);
      is_study = true;
    }
    if (is_study) curves_.insert(curves_.end(), curve.begin(), curve.end());
  }
}

double Scaling::speedup_at(const Speedup& speedup, double own) const {
  const double base = speedup.base->median;
  return higher_is_better(cases_.metric(ResultKind::nbody)) ? own / base : base / own;
}

Number Scaling::ideal_of(const Speedup& speedup) const {
  const Number own = WorkerCount(selected_, *speedup.item).hardware;
  const Number base = WorkerCount(cases_, *speedup.base).hardware;
  return own && base ? Number(*own / *base) : Number();
}

Number Scaling::value(const ResultCase& item, std::string_view column) const {
  if (column == "compute_fraction") return TimeShares(selected_, item).computation;
  if (column == "comm_fraction") return TimeShares(selected_, item).communication;
  if (column == "wait_fraction") return TimeShares(selected_, item).waiting;
  if (!chosen_.contains(&item)) return {};
  const double speedup = speedup_at(chosen_.at(&item), item.median);
  if (column == "speedup") return speedup;
  const Number ideal = ideal_of(chosen_.at(&item));
  return ideal && scaled_bases_.contains(chosen_.at(&item).base) ? Number(speedup / *ideal)
                                                                 : Number();
}

std::vector<TableCell> Scaling::cells(const ResultCase& item,
                                      const std::optional<Interval>& interval) const {
  return chosen_.contains(&item) ? cells(chosen_.at(&item), interval) : std::vector<TableCell>();
}

std::vector<TableCell> Scaling::cells(const Speedup& speedup,
                                      const std::optional<Interval>& interval) const {
  const auto& [item, base, is_weak] = speedup;
  const Number base_workers = WorkerCount(cases_, *base).hardware;
  Number low;
  Number high;
  if (interval) {
    low = speedup_at(speedup, interval->low);
    high = speedup_at(speedup, interval->high);
    if (low > high) std::swap(low, high);
  }
  const double value = speedup_at(speedup, item->median);
  const Number ideal = ideal_of(speedup);
  return {WorkerCount(selected_, *item).hardware,
          value,
          low,
          high,
          ideal,
          ideal ? Number(value / *ideal) : Number(),
          cases_.text(*base, "backend") +
              (base_workers ? fmt::format(" on {}", *base_workers) : "") +
              (is_weak ? fmt::format(" at N={} (weak)", cases_.text(*base, "N")) : ""),
          is_weak ? cases_.text(*base, "N") : ""};
}

}  // namespace nbodymark
