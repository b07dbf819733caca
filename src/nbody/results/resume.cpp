#include "src/nbody/results/resume.hpp"

#include <algorithm>

#include "nbodymark/results/load.hpp"
#include "src/nbody/results/corrections.hpp"

namespace nbodymark {
namespace {

/// The host is not among them, unless it has a copy of its own: a job that is queued again lands on
/// other nodes.
std::string settings_of(const CellOf& cell, const Cells& columns) {
  std::string text;
  for (const std::string& name : columns) text += cell(name) + '\0';
  return text;
}

std::uint64_t count_in(const Results& results, RowIndex row, std::string_view name) {
  const double value = results[name].number(row).value_or(0);
  if (value < 1 || value > 1e15)
    throw results.error_at(row, fmt::format("{} is out of range", name));
  return static_cast<std::uint64_t>(value);
}

}  // namespace

std::string trial_length(const NbodyOptions& options) {
  return options.steps ? fmt::format("{} steps", *options.steps)
                       : fmt::format("{} s", options.trial_seconds);
}

EarlierRows::EarlierRows(const NbodyOptions& options) {
  const std::filesystem::path& csv = options.session.output.value();
  if (!options.resume || !std::filesystem::is_regular_file(csv)) return;
  Messages messages;
  const Results results = load({{csv.string()}},
                               {{"warmup_steps", "state_hash", "trial"},
                                {"steps", "seconds", "comm_seconds", "wait_seconds"}},
                               messages);
  messages.flush();
  const ResultFile& file = results.files.front();
  for (const char* name : {"steps", "trial", "run_id", "state_hash"}) {
    if (!file.empty() && !file.has_column(name))
      throw usage_error("--resume needs a column named {} in {}", name, file.path);
  }
  for (const Column& column : format_of(ResultKind::nbody).columns) {
    if (column.role <= Role::setting && file.has_column(column.name))
      settings_.emplace_back(column.name);
  }
  const BuildRecord this_build = BuildRecord::of_this_program();
  for (const RowIndex row : results.rows) {
    const std::uint64_t steps = count_in(results, row, "steps");
    // A row does not say what --seconds was, but its run record does, if that is still there.
    const auto& record = results.runs[results.run_of(row)].record;
    const bool is_known = record && record->trial_length;
    if (options.steps ? steps != *options.steps
                      : is_known && record->trial_length != trial_length(options))
      continue;
    const CellOf cell = [&](std::string_view name) { return results[name].cell(row); };
    const bool has_hash = is_known && record->build == this_build;
    by_settings_[settings_of(cell, settings_)].push_back(
        {row, count_in(results, row, "trial"), steps, cell("variant"),
         !is_usable(results.status(row)), has_hash ? cell("state_hash") : "",
         has_hash ? row_identity(cell) : "", results["seconds"].number(row).value_or(0),
         results["interactions_per_second"].number(row).value_or(0),
         results["comm_seconds"].number(row), results["wait_seconds"].number(row)});
  }
}

EarlierTrials EarlierRows::of(const NbodyRow& blank) const {
  EarlierTrials earlier;
  for (const EarlierRow& row : rows_like(blank)) {
    if (!row.variant.empty() && row.variant != blank.variant) continue;
    if (earlier.steps != row.steps)  // the latest run's calibration stands
      earlier = {.steps = row.steps, .any_wrong = earlier.any_wrong};
    earlier.trials.insert(row.trial);
    earlier.any_wrong = earlier.any_wrong || row.is_wrong;
    if (!row.state_hash.empty() && row.variant == blank.variant) earlier.comparable.push_back(&row);
    if (row.is_wrong) continue;
    NbodyRow& timing = earlier.timings.emplace_back(blank);
    timing.seconds = row.seconds;
    timing.interactions_per_second = row.interactions_per_second;
    timing.comm_seconds = row.comm_seconds;
    timing.wait_seconds = row.wait_seconds;
  }
  const auto is_wrong = [](const EarlierRow* row) { return row->is_wrong; };
  const auto differs = [&](const EarlierRow* row) {
    return row->state_hash != earlier.comparable.front()->state_hash;
  };
  const bool is_tie = std::ranges::all_of(earlier.comparable, is_wrong) &&
                      std::ranges::any_of(earlier.comparable, differs);
  if (!is_tie) std::erase_if(earlier.comparable, is_wrong);
  return earlier;
}

std::span<const EarlierRow> EarlierRows::rows_like(const NbodyRow& blank) const {
  if (by_settings_.empty()) return {};
  const auto found = by_settings_.find(settings_of(cells_of(blank), settings_));
  if (found == by_settings_.end()) return {};
  return found->second;
}

}  // namespace nbodymark
