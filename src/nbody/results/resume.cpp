#include "src/nbody/results/resume.hpp"

#include "nbodymark/schema/result_reader.hpp"
#include "nbodymark/table/text_file.hpp"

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
  while (rows.next()) {
    const std::uint64_t steps = count_in(rows, "steps");
    // A row does not say what --seconds was, but its run record does, if that is still there.
    const auto launch = launches.find(rows.canonical(needed_column(rows, "run_id")));
    const bool known = launch != launches.end();
    if (options.steps ? steps != *options.steps
                      : known && launch->second.trial_length != trial_length(options))
      continue;
    EarlierTrials& earlier = by_settings_[settings_of(rows, settings_)];
    if (earlier.steps != steps)  // the latest launch's calibration stands
      earlier = {.steps = steps, .any_wrong = earlier.any_wrong};
    earlier.trials.insert(count_in(rows, "trial"));
    if (rows.state() != RowState::usable) {
      earlier.any_wrong = true;
    } else if (known && launch->second.same_build) {
      ++earlier.state_hashes[std::string(rows.text(needed_column(rows, "state_hash")))];
    }
  }
}

EarlierTrials EarlierRows::of(const NbodyRow& blank) const {
  if (by_settings_.empty()) return {};
  ResultReader rows(csv_header(ResultKind::nbody) + '\n' + join(blank.cells(), ","), "",
                    ResultKind::nbody);
  rows.next();
  const auto found = by_settings_.find(settings_of(rows, settings_));
  return found == by_settings_.end() ? EarlierTrials{} : found->second;
}

}  // namespace nbodymark
