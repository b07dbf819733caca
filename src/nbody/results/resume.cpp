#include "src/nbody/results/resume.hpp"

#include <algorithm>

#include "nbodymark/table/text_file.hpp"
#include "src/nbody/results/corrections.hpp"

namespace nbodymark {
namespace {

/// The host is not among them, unless it has a copy of its own: a job that is queued again lands on
/// other nodes.
std::string settings_of(ResultReader& rows, const Cells& columns) {
  std::string text;
  for (const std::string& name : columns) text += rows.canonical(rows.column(name).value()) + '\0';
  return text;
}

std::size_t needed_column(const ResultReader& rows, std::string_view name) {
  if (const auto column = rows.column(name)) return *column;
  throw rows.error(fmt::format("--resume needs a column named {}", name));
}

std::uint64_t count_in(ResultReader& rows, std::string_view name) {
  const double value = rows.number(needed_column(rows, name)).value_or(0);
  if (value < 1 || value > 1e15) throw rows.error(fmt::format("{} is out of range", name));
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
  const auto launches = read_earlier_launches(run_record_path(csv));
  ResultReader rows(read_text_file(csv), csv.string(), ResultKind::nbody);
  for (const Column& column : format_of(ResultKind::nbody).columns) {
    if (column.role <= Role::setting && rows.column(column.name))
      settings_.emplace_back(column.name);
  }
  const auto variant = rows.column("variant");
  for (std::size_t place = 0; rows.next(); ++place) {
    const std::uint64_t steps = count_in(rows, "steps");
    // A row does not say what --seconds was, but its run record does, if that is still there.
    const auto launch = launches.find(rows.canonical(needed_column(rows, "run_id")));
    const bool known = launch != launches.end();
    if (options.steps ? steps != *options.steps
                      : known && launch->second.trial_length != trial_length(options))
      continue;
    const bool is_wrong = rows.state() != RowState::usable;
    const bool has_hash = known && launch->second.same_build;
    by_settings_[settings_of(rows, settings_)].push_back(
        {place, count_in(rows, "trial"), steps, std::string(variant ? rows.text(*variant) : ""),
         is_wrong, std::string(has_hash ? rows.text(needed_column(rows, "state_hash")) : ""),
         has_hash ? row_identity(rows) : ""});
  }
}

EarlierTrials EarlierRows::of(const NbodyRow& blank) const {
  EarlierTrials earlier;
  for (const EarlierRow& row : rows_like(blank)) {
    if (!row.variant.empty() && row.variant != blank.variant) continue;
    if (earlier.steps != row.steps)  // the latest launch's calibration stands
      earlier = {.steps = row.steps, .any_wrong = earlier.any_wrong};
    earlier.trials.insert(row.trial);
    earlier.any_wrong = earlier.any_wrong || row.is_wrong;
    if (!row.state_hash.empty() && row.variant == blank.variant) earlier.comparable.push_back(&row);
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
  const auto found = by_settings_.find(settings_of(*read_back(blank), settings_));
  if (found == by_settings_.end()) return {};
  return found->second;
}

}  // namespace nbodymark
