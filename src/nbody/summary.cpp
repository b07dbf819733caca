#include "nbodymark/nbody/summary.hpp"

#include <algorithm>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/table/aligned.hpp"

namespace nbodymark {
namespace {

Cells summarise(const std::vector<NbodyRow>& trials) {
  std::vector<double> rates;
  std::vector<double> step_seconds;
  double force_error = 0;
  for (const NbodyRow& row : trials) {
    if (row.wrong) continue;
    rates.push_back(row.interactions_per_second);
    step_seconds.push_back(row.seconds_per_step);
    force_error = std::max(force_error, row.force_error);
  }
  const NbodyRow& first = trials.at(0);
  Cells cells{first.backend,
              std::to_string(first.bodies),
              first.precision,
              first.kernel,
              first.exchange,
              std::to_string(first.mpi_ranks),
              std::to_string(first.cpu_threads),
              first.isa.empty() ? "-" : first.isa};
  if (rates.empty()) {
    cells.insert(cells.end(), 4, "-");
  } else {
    const auto [least, most] = std::ranges::minmax(rates);
    cells.insert(
        cells.end(),
        {fmt::format("{:.3e}", median(step_seconds)), fmt::format("{:.3e}", median(rates)),
         rates.size() > 1 ? fmt::format("{:.1f}", 100 * (most - least) / median(rates)) : "-",
         fmt::format("{:.1e}", force_error)});
  }
  const std::size_t wrong = trials.size() - rates.size();
  cells.push_back(wrong == 0 ? "ok" : fmt::format("{} of {} wrong", wrong, trials.size()));
  return cells;
}

std::string verdict(const Tally& tally, std::string_view what, std::string_view why_not) {
  if (tally.compared == 0) return fmt::format("{}: not compared ({}).\n", what, why_not);
  if (tally.differed == 0) return fmt::format("{}: agree ({} compared).\n", what, tally.compared);
  return fmt::format("{}: {} of {} DIFFER.\n", what, tally.differed, tally.compared);
}

}  // namespace

std::string format_summary(const std::vector<std::vector<NbodyRow>>& cases,
                           const Agreement& agreement) {
  std::vector<Cells> table{{"backend", "N", "precision", "kernel", "exchange", "ranks", "threads",
                            "isa", "s/step", "interactions/s", "range%", "force_error", "status"}};
  std::size_t rows = 0;
  std::size_t wrong = 0;
  bool any_exact = false;
  for (const auto& trials : cases) {
    table.push_back(summarise(trials));
    rows += trials.size();
    wrong += std::ranges::count(trials, true, &NbodyRow::wrong);
    any_exact = any_exact || trials.front().kernel == "exact";
  }
  std::string text = aligned_table(table) + '\n';
  text +=
      wrong == 0
          ? fmt::format("All {} rows passed the force and virial checks; figures are medians.\n",
                        rows)
          : fmt::format("{} of {} rows are WRONG, and are left out of the medians.\n", wrong, rows);
  text += verdict(agreement.checksums, "Checksums across backends, threads and ranks",
                  "no second case");
  text += verdict(agreement.trial_hashes, "State hashes across trials", "no second trial");
  if (any_exact) {
    text += verdict(agreement.exact_hashes, "State hashes across cases of the exact kernel",
                    "it takes two such cases and --steps");
  }
  return text;
}

}  // namespace nbodymark
