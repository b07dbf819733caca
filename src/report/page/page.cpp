#include "nbodymark/report/page.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "nbodymark/report/summary.hpp"
#include "nbodymark/schema/operations.hpp"
#include "src/report/compare/sections.hpp"
#include "src/report/page/sections.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

const char* yes_if(bool holds) { return holds ? "yes" : ""; }

/// "2 x A, 1 x B".
std::string tally_of(const Cells& names) {
  Cells parts;
  for (const std::string& name : std::set(names.begin(), names.end()))
    parts.push_back(fmt::format("{} x {}", std::ranges::count(names, name), name));
  return join(parts, ", ");
}

Section run_table(const Results& results) {
  // clang-format off
  Section section("runs", "Hardware and runs", {
      {"time"}, {"host names"}, {"CPUs, by host"}, {"GPUs"}, {"processes"}, {"MPI"}, {"cuda"},
      {"nccl"}, {"compiler"}, {"commit"}, {"job_id"}, {"command"}});
  // clang-format on
  for (const Run& run : results.runs) {
    if (!run.record) continue;
    Cells cpus;
    Cells gpus;
    for (const HostRecord& host : run.record->hosts) {
      cpus.push_back(host.cpu);
      for (const std::string& gpu : host.gpus) gpus.push_back(gpu.substr(0, gpu.find(" [")));
    }
    Cells command = run.record->command;
    if (!command.empty()) command[0] = std::filesystem::path(command[0]).filename();
    section.add_row({run.time, run.setup.at("host names"), tally_of(cpus), tally_of(gpus),
                     Number(run.record->ranks), run.setup.at("MPI library"), run.setup.at("CUDA"),
                     run.setup.at("NCCL"), run.record->build.compiler, run.record->build.commit,
                     run.record->job_id.value_or(""), join(command, " ")});
  }
  return section;
}

/// Returns the column whose values are the sides; empty if there are none.
std::string add_comparison(const Cases& cases, const ComparisonOptions& sides, bool is_asked,
                           Document& document, Messages& messages) try {
  const JudgedPairs judged(cases, sides);
  if (judged.pairs.empty())
    throw usage_error(
        "no case could be compared with the base; --ignore COLUMN lets cases differ in a column");
  Document comparison = comparison_document(judged, {Format::json}, messages);
  document.headline = comparison.headline;
  for (Section& section : comparison.sections)
    document.sections.emplace_back(std::move(section)).name.insert(0, "compare ");
  return judged.by.name;
} catch (const Error&) {
  if (is_asked) throw;
  return "";
}

/// Tonight's file goes on from the history's, but two sides with a history each do not.
std::array<Section, 2> history_tables(const Results& results, Grouping grouping,
                                      const std::string& by) {
  constexpr std::size_t kMostPoints = 40000;  // more would not show in a figure
  grouping.pools_setups = true;
  std::array tables = over_time(Cases(results, grouping), kMostPoints);
  const DataTable& history = tables[1].table;
  if (grouping.by.empty() || (history.size > 0 && !history[by].is_constant_up_to(history.size - 1)))
    return tables;
  grouping.by.clear();
  return over_time(Cases(results, grouping), kMostPoints);
}

/// Each case's median. The candidates of --tune and --guidelines have a table of their own.
Section plain_cases(const Cases& cases, const std::string& name) {
  CaseList listed = every_case(cases);
  std::erase_if(listed, [&](const ResultCase* item) {
    return !CaseOptions(cases.text(*item, "options")).candidate().empty();
  });
  Section section = case_table(cases, listed, Scaling(cases));
  section.name = name;
  return section;
}

/// The series column that is no key, so that the cases must be split by it; empty if there is none.
std::string splitting_column(const Results& results, const PageOptions& options) {
  std::string splitting;
  for (const std::string& name : options.series) {
    if (lower_case(name) == "setup" || equal_in_any_case(name, options.sides.by)) continue;
    results.require_column(name);
    const Column* ours = find_column(name);
    if (ours != nullptr && ours->role < Role::setting) continue;
    if (options.asks_for_comparison || !splitting.empty())
      throw usage_error("--series {} splits the cases, so it cannot go with {}", name,
                        splitting.empty() ? "--by or --base" : splitting);
    splitting = name;
  }
  return splitting;
}

}  // namespace

WantedColumns PageOptions::columns() const {
  WantedColumns wanted = SummaryOptions{sides.metric, sides.by}.columns();
  wanted.numbers.insert(wanted.numbers.end(), {"busbw_gbs", "overlap_percent"});
  wanted.texts.insert(wanted.texts.end(), series.begin(), series.end());
  return wanted;
}

Document result_page(const Results& results, const PageOptions& options, Messages& messages) {
  const ComparisonOptions& sides = options.sides;
  const bool is_asked = options.asks_for_comparison;
  incomplete_runs(results, messages);
  Document document;
  const std::optional<Diagnosis> diagnosis = diagnose(results);
  if (diagnosis) add_health_tables(*diagnosis, document);
  Grouping grouping = grouping_for(sides);
  std::ranges::move(keys_to_merge(diagnosis), std::back_inserter(grouping.merged));
  if (std::ranges::count(sides.ignored, "label", lower_case) > 0 && !is_asked)
    grouping.merged.emplace_back("label");
  const std::string series = splitting_column(results, options);
  const bool splits = !series.empty();
  if (splits) grouping.by = series;
  std::optional<Cases> cases(std::in_place, results, grouping);
  cases->warn(messages);
  const std::string by = splits ? "" : add_comparison(*cases, sides, is_asked, document, messages);
  // Only the sides of a comparison must not be pooled.
  if (by.empty() && !splits && !std::exchange(grouping.by, "").empty())
    cases.emplace(results, grouping);
  const bool shows_best = !is_asked && !diagnosis;
  if (!is_asked) {
    Section& conclusion =
        document.sections.emplace_back("compare conclusion", "", std::vector<Heading>{{"line"}});
    for (const std::string& line : std::exchange(document.headline, {})) conclusion.add_row({line});
  }
  if (shows_best) document.headline = best_values(*cases);
  add_profile_summary(results, document, messages);
  document.sections.emplace_back("by", "", std::vector<Heading>{{"name"}})
      .add_row({splits ? cases->keys[series].name : by});
  const Scaling scaling(*cases);
  document.sections.insert(
      document.sections.end(),
      {case_table(*cases, every_case(*cases), scaling),
       scaling_table(*cases, scaling, Showing::in_order), crossovers(*cases), latency_fits(*cases),
       outliers(*cases, diagnosis), plain_cases(*cases, "curves")});
  warn_of_noise(*cases, messages);

  std::array history = history_tables(results, grouping, by);
  Section gains = candidate_gains(*cases);
  for (const char* metric : {"busbw_gbs", "overlap_percent", "p50_us"}) {
    if (!sides.metric.empty() || results[metric].empty()) continue;
    grouping.metric = metric;
    const Cases others(results, grouping);
    // The median call is what --tune and --guidelines go by.
    if (grouping.metric == "p50_us") {
      if (Section by_median = candidate_gains(others); by_median.table.size > 0)
        gains = std::move(by_median);
      continue;
    }
    document.sections.push_back(plain_cases(others, metric));
    if (shows_best && grouping.metric == "busbw_gbs")
      std::ranges::move(best_values(others), std::back_inserter(document.headline));
  }
  std::ranges::move(change_summary(history[0]), std::back_inserter(document.headline));
  std::ranges::move(history, std::back_inserter(document.sections));
  document.sections.push_back(std::move(gains));
  return document;
}

void add_page_tables(const Results& results, Document& document) {
  Section columns(
      "columns", "",
      {{"name"}, {"is_key"}, {"key_order"}, {"heading"}, {"unit"}, {"higher_is_better"}});
  for (const ResultKind kind :
       {ResultKind::profile, ResultKind::probe, ResultKind::nbody, ResultKind::collective}) {
    for (const auto own : {format_of(kind).columns, format_of(kind).derived}) {
      for (const Column& column : own) {
        columns.add_row({std::string(column.name), yes_if(column.role < Role::setting),
                         Number(column.key_order), std::string(column.heading),
                         std::string(column.unit), yes_if(column.higher_is_better)});
      }
    }
  }
  Section known("operations", "", {{"name"}, {"is_windowed"}, {"has_block_per_rank"}});
  for (const Operation& operation : operations())
    known.add_row({std::string(operation.name), yes_if(operation.is_windowed()),
                   yes_if(operation.has_block_per_rank())});
  document.sections.insert(document.sections.end(), {columns, known, run_table(results)});
}

}  // namespace nbodymark
