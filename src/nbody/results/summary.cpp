#include "src/nbody/results/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "nbodymark/diagnose/diagnosis.hpp"
#include "nbodymark/report/summary.hpp"
#include "nbodymark/schema/isa_name.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/table/aligned.hpp"

namespace nbodymark {
namespace {

constexpr const char* kTooNoisy = "too noisy";

Cells summarise(const std::vector<NbodyRow>& trials) {
  std::vector<double> rates;
  std::vector<double> step_seconds;
  std::vector<double> peak_fractions;
  std::vector<double> peaks;
  double force_error = 0;
  for (const NbodyRow& row : trials) {
    if (row.is_wrong()) continue;
    rates.push_back(row.interactions_per_second);
    step_seconds.push_back(row.seconds_per_step);
    if (row.peak_fraction) peak_fractions.push_back(*row.peak_fraction);
    if (row.peak_gflops) peaks.push_back(*row.peak_gflops);
    force_error = std::max(force_error, row.force_error);
  }
  const NbodyRow& first = trials.at(0);
  Cells cells{first.backend,
              std::to_string(first.N),
              first.precision,
              first.kernel,
              first.exchange,
              std::to_string(first.mpi_ranks),
              std::to_string(first.cpu_threads),
              first.isa.empty() ? "-" : isa_for_people(first.isa)};
  if (rates.empty()) {
    cells.insert(cells.end(), 6, "-");
  } else {
    const auto [least, most] = std::ranges::minmax(rates);
    cells.insert(
        cells.end(),
        {fmt::format("{:.3e}", median(step_seconds)), fmt::format("{:.3e}", median(rates)),
         rates.size() > 1 ? fmt::format("{:.1f}", 100 * (most - least) / median(rates)) : "-",
         peak_fractions.empty() ? "-" : fmt::format("{:.0f}", 100 * median(peak_fractions)),
         peaks.empty() ? "-" : fmt::format("{:.0f}", median(peaks)),
         fmt::format("{:.1e}", force_error)});
  }
  const std::size_t wrong = trials.size() - rates.size();
  // Copies are there to differ, and have a diagnosis of their own.
  const char* if_right = first.copy.empty() && is_too_noisy(rates) ? kTooNoisy : "ok";
  cells.push_back(wrong == 0 ? if_right : fmt::format("{} of {} wrong", wrong, trials.size()));
  return cells;
}

/// The copies that ran on each kind of device.
std::map<std::string, CopyRows> by_device(const CopyRows& copies) {
  std::map<std::string, CopyRows> kinds;
  for (const auto& trials : copies) {
    if (!trials.empty()) kinds[trials.front().device].push_back(trials);
  }
  return kinds;
}

/// A line for each finding on the copies of one case, and for each copy that has no peer.
std::string describe_copies(const CaseRows& own, bool& has_findings) {
  Results results(columns_to_diagnose());
  results.begin_file("this run", ResultKind::nbody);
  for (const auto& trials : own.copies) {
    for (const NbodyRow& row : trials) results.append(row);
  }
  const Diagnosis diagnosis = diagnose(results).value_or(Diagnosis());
  has_findings |= !diagnosis.findings.empty();
  std::string text;
  for (const Finding& found : diagnosis.findings) {
    if (found.source) {
      text += fmt::format("SLOW: {}, at {:.0f}% of its peers' rate in {}.\n",
                          results["copy"].text(found.source->row),
                          100 * found.source->value / found.source->baseline, own.description);
    } else {
      text += fmt::format(
          "{}: {}{}, in {}; {}.\n", found.verdict == HealthVerdict::wrong ? "WRONG" : "MISSING",
          found.host, found.part.empty() ? "" : ", " + found.part, own.description, found.cause);
    }
  }
  for (const std::string& host : diagnosis.uncompared)
    text += fmt::format(
        "Speed not compared: {} is the only correct copy on such hardware that this run added, in "
        "{}.\n",
        host, own.description);
  return text;
}

/// The checks judge the forces, which can be right while the steps are too long for the orbits.
std::string describe_drift(const std::vector<CaseRows>& cases) {
  constexpr double kLargeDrift = 1e-3;
  const NbodyRow* worst = nullptr;
  for (const CaseRows& own : cases) {
    for (const auto& trials : own.copies) {
      for (const NbodyRow& row : trials) {
        if (!row.is_wrong() && row.energy_drift &&
            (worst == nullptr || row.energy_drift > worst->energy_drift))
          worst = &row;
      }
    }
  }
  if (worst == nullptr)
    return "The energy drift could not be computed, so nothing shows that --dt is short enough.\n";
  const double drift = worst->energy_drift.value_or(0);
  const std::string where =
      fmt::format("N={} {}, by t = {:.10g}", worst->N, worst->precision,
                  worst->dt * static_cast<double>(worst->warmup_steps + worst->steps));
  if (drift < kLargeDrift)
    return fmt::format(
        "Energy drifted by {:.1e} (relative) in the worst trial ({}).\n{}", drift, where,
        worst->input.starts_with("plummer:") ? ""
                                             : "  Light bodies hardly affect the energy; to test "
                                               "their orbits, halve --dt and compare.\n");
  return fmt::format(
      "ENERGY DRIFTED by {:.{}f}% ({}). The timings are valid, but the orbits are not:\n  try a "
      "shorter --dt than {:g}, or more --softening where bodies pass close.\n",
      100 * drift, drift < 0.1 ? 2 : 0, where, std::abs(worst->dt));
}

std::string verdict(const Tally& tally, std::string_view what, std::string_view why_not) {
  if (tally.compared == 0) return fmt::format("{}: not compared ({}).\n", what, why_not);
  if (tally.differed == 0) return fmt::format("{}: agree ({} compared).\n", what, tally.compared);
  return fmt::format("{}: {} of {} DIFFER.\n", what, tally.differed, tally.compared);
}

}  // namespace

DriverSummary format_summary(const std::vector<CaseRows>& cases, const Tallies& tallies) {
  std::vector<Cells> table{{"backend", "N", "precision", "kernel", "exchange", "ranks", "threads",
                            "isa", "s/step", "interactions/s", "range%", "peak%", "peak_gflops",
                            "force_error", "status"}};
  std::size_t rows = 0;
  std::size_t wrong = 0;
  std::size_t noisy_cases = 0;
  bool any_exact = false;
  bool has_copies = false;
  std::string bad_copies;
  bool has_findings = false;
  std::set<std::string> variants;
  for (const CaseRows& own_case : cases) {
    for (const auto& [device, copies] : by_device(own_case.copies)) {
      std::vector<NbodyRow> trials;
      for (const auto& own : copies) trials.insert(trials.end(), own.begin(), own.end());
      table.push_back(summarise(trials));
      noisy_cases += table.back().back() == kTooNoisy ? 1 : 0;
      rows += trials.size();
      if (!trials.front().variant.empty()) variants.insert(trials.front().variant);
      wrong += std::ranges::count(trials, true, &NbodyRow::is_wrong);
      any_exact = any_exact || trials.front().kernel == "exact";
      has_copies = !trials.front().copy.empty();
      if (!has_copies) continue;
      table.back().insert(table.back().end(), {std::to_string(copies.size()), device});
    }
    if (has_copies) bad_copies += describe_copies(own_case, has_findings);
  }
  if (rows == 0) return {};
  if (has_copies) table[0].insert(table[0].end(), {"copies", "device"});

  std::string text = aligned_table(table) + '\n';
  if (noisy_cases > 0) {
    text += fmt::format(
        "TOO NOISY TO USE: the timings of {} of {} vary too much for a median within 10%.\n"
        "  Run on idle, exclusive nodes, or give more --trials or --seconds.\n",
        noisy_cases, counted(table.size() - 1, "case"));
  }
  text += wrong == 0 ? fmt::format("{} passed the force and virial checks; values are medians.\n",
                                   rows == 1 ? "The row" : fmt::format("All {} rows", rows))
                     : fmt::format("{} of {} rows are WRONG, and are left out of the medians.\n",
                                   wrong, rows);
  if (wrong < rows) text += describe_drift(cases);
  if (!variants.empty())
    text += fmt::format("Variants that ran: {}.\n", join({variants.begin(), variants.end()}, ", "));
  text +=
      "peak% is the achieved flop rate divided by peak_gflops, which the same cores or GPUs reach "
      "on multiply-adds.\n";
  text +=
      verdict(tallies.checksums, "Checksums across backends, threads and ranks", "no second case");
  text += verdict(tallies.trial_hashes, "State hashes across trials", "no second trial");
  if (any_exact) {
    text += verdict(tallies.exact_hashes, "State hashes across cases of the exact kernel",
                    "this needs two such cases and --steps");
  }
  if (has_copies) {
    text += verdict(tallies.copy_hashes, "State hashes across copies",
                    "no second copy on the same hardware");
    text += bad_copies.empty() ? "No copy is slower than the others on the same hardware.\n"
                               : bad_copies;
  }
  return {text, has_findings};
}

std::string format_study(const std::vector<CaseRows>& cases) {
  Results results(SummaryOptions().columns());
  results.begin_file("this run", ResultKind::nbody);
  for (const CaseRows& own : cases) {
    for (const NbodyRow& row : own.resumed) results.append(row);
    for (const NbodyRow& row : own.copies.at(0)) results.append(row);
  }
  const std::string text = print_document(scaling_document(results));
  return text.empty()
             ? "There is no speed-up to show, because no backend ran correctly on two different "
               "numbers of ranks or threads. Start more ranks with mpirun -n.\n\n"
             : text + '\n';
}

}  // namespace nbodymark
