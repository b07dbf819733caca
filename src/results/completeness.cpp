#include "src/results/completeness.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/results/load.hpp"

namespace nbodymark {
namespace {

/// What a file holds of one run, whatever --where says.
struct HeldRows {
  std::uint64_t all = 0;
  std::uint64_t with_run_rows = 0;
  std::uint64_t most_run_rows = 0;
  RowIndex first = 0;
  RowIndex last = 0;
  bool is_in_base = false;
};

using HeldByRun = std::map<std::size_t, HeldRows>;

HeldByRun count_rows(const Results& results, const std::vector<Repeat>& repeats, bool has_base) {
  const ResultFile& file = results.files.back();
  const DataColumn& run_rows = results["run_rows"];
  HeldByRun runs;
  auto current = runs.end();
  for (RowIndex row = file.begin; row < file.end; ++row) {
    const Repeat repeat = repeats[row - file.begin];
    if (repeat == Repeat::of_this_file) continue;
    if (current == runs.end() || current->first != results.run_of(row))
      current = runs.try_emplace(results.run_of(row), HeldRows{.first = row}).first;
    HeldRows& held = current->second;
    ++held.all;
    held.last = row;
    held.is_in_base = has_base && repeat == Repeat::of_earlier_file;
    const Number stated = run_rows.number(row);
    if (!stated) continue;
    if (*stated < 1 || *stated > 1e15)
      throw results.error_at(row, "run_rows is not a count of rows");
    ++held.with_run_rows;
    held.most_run_rows = std::max(held.most_run_rows, static_cast<std::uint64_t>(*stated));
  }
  return runs;
}

/// `record` is null if there is none beside the file.
std::optional<std::string> incompleteness(const ResultFile& file, const Run& run,
                                          const HeldRows& rows, const RunRecord* record) {
  const bool states_count = rows.with_run_rows > 0;
  // The first release stored no count of a run's rows anywhere, and had none of these columns.
  const bool records_have_counts = file.kind == ResultKind::probe || file.has_column("variant") ||
                                   file.has_column("overlap_percent");
  if (!states_count && record == nullptr && run.origin == RunOrigin::own && records_have_counts) {
    return fmt::format(
        "the run record in {} is missing, so run {} of {} cannot be shown to be complete",
        run_record_path(file.path).filename().string(), run.id, file.path);
  }
  const std::uint64_t held = states_count ? rows.with_run_rows : rows.all;
  const std::uint64_t needed =
      std::max(rows.most_run_rows, record != nullptr ? record->planned_rows.value_or(0) : 0);
  if (held >= needed) return std::nullopt;
  return fmt::format(
      "{} has {} of the {} or more rows of run {}: the run was interrupted or is still going, or "
      "the file is truncated",
      file.path, held, needed, run.id);
}

}  // namespace

void add_runs(Results& results, std::vector<RunRecord> records, const std::vector<Repeat>& repeats,
              bool has_base) {
  ResultFile& file = results.files.back();
  file.runs.clear();
  HeldByRun held = count_rows(results, repeats, has_base);
  // Records outlive a CSV that was deleted or moved away, and then have no rows in the next.
  std::size_t first_current = 0;
  std::optional<std::size_t> last_with_rows;
  std::map<std::size_t, std::size_t> record_of_run;
  for (std::size_t at = 0; at < records.size(); ++at) {
    const std::size_t run = results.run_named(records[at].run_id);
    record_of_run[run] = at;
    if (!last_with_rows && records[at].starts_csv.value_or(true)) first_current = at;
    if (held[run].is_in_base) first_current = at + 1;
    if (held[run].all > 0) last_with_rows = at;
  }
  const auto is_whole = [&](const RunRecord& record) {
    const std::size_t run = results.run_named(record.run_id);
    return !incompleteness(file, results.runs[run], held.at(run), &record);
  };
  for (const auto& [run, rows] : held) {
    const auto recorded = record_of_run.find(run);
    const RunRecord* record =
        recorded != record_of_run.end() ? &records[recorded->second] : nullptr;
    RunInFile own{run, rows.all, results["label"].text(rows.first),
                  incompleteness(file, results.runs[run], rows, record), rows.is_in_base};
    if (record != nullptr && own.incompleteness) {
      const auto completes = [&](const RunRecord& later) {
        return later.purpose.resumes && later.ranks == record->ranks &&
               later.purpose.work == record->purpose.work && is_whole(later);
      };
      own.is_excused =
          recorded->second < first_current ||
          std::ranges::any_of(std::span(records).subspan(recorded->second + 1), completes);
      own.is_latest = recorded->second > last_with_rows;
      if (rows.all == 0) own.label = record->purpose.label;
    }
    file.is_incomplete |= results.runs[run].is_marked_incomplete;
    if (rows.all > 0 || own.incompleteness) file.runs.push_back(std::move(own));
  }
  std::ranges::sort(file.runs, {}, [&](const RunInFile& own) {
    return own.rows > 0 ? std::size_t{held.at(own.run).last} : file.end + record_of_run.at(own.run);
  });
  for (RunRecord& record : records) results.add_record(std::move(record));
}

std::optional<std::string> IncompleteRun::cell(std::string_view column) const {
  const std::string name = lower_case(column);
  if (name == "file") return file->side;
  if (name == "run_id") return run_id;
  return name == "label" ? label : std::nullopt;
}

std::vector<IncompleteRun> incomplete_runs(const Results& results, Messages& messages) {
  std::vector<IncompleteRun> found;
  for (const ResultFile& file : results.files) {
    if (file.empty() || file.is_incomplete) found.push_back({&file});
    if (file.empty()) {
      messages.warn(
          "{} holds no results of nbodymark, IMB, nccl-tests or OSU{}", file.path,
          file.is_log && lower_case(file.path).ends_with("sv")
              ? ". nbodymark-report model --params COLUMNS --metrics COLUMNS reads any CSV"
              : "");
      continue;
    }
    if (file.is_incomplete && !file.is_log)
      messages.warn("{} was imported from an incomplete run", file.path);
    for (const RunInFile& own : file.runs) {
      const IncompleteRun run{&file, results.runs[own.run].id, own.label};
      // A filter on any other column says nothing of rows that were never written.
      const auto may_pass = [&](const ColumnFilter& filter) {
        const auto cell = filter.column == "file" ? file.path : run.cell(filter.column);
        return !cell || filter.passes(*cell);
      };
      if (!own.incompleteness || own.is_excused || !std::ranges::all_of(results.where, may_pass))
        continue;
      messages.warn("{}", *own.incompleteness);
      found.push_back(run);
    }
  }
  return found;
}

}  // namespace nbodymark
