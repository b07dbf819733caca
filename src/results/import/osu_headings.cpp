// What OSU prints around its rows.

#include <algorithm>
#include <map>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"
#include "src/results/import/latency_log.hpp"
#include "src/results/import/osu_title.hpp"

namespace nbodymark {
namespace {

constexpr std::uint64_t kDefaultWindow = 64;

/// A heading is up to three words, of which the first tells which it is.
std::vector<Field> osu_columns(const LogLine& headings) {
  static const std::map<std::string_view, Field> known{
      {"Size", Field::bytes},
      {"#Size", Field::bytes},
      {"Avg", Field::mean_us},
      {"Pure", Field::mean_us},
      {"Latency", Field::mean_us},
      {"Transmit", Field::other},
      {"Min", Field::least_us},
      {"Max", Field::most_us},
      {"Iterations", Field::iterations},
      {"Validation", Field::validation},
      {"Bandwidth", Field::megabytes_per_second},
      {"Bi-Bandwidth", Field::megabytes_per_second},
      {"MB/s", Field::megabytes_per_second},
      {"Messages/s", Field::messages_per_second},
      {"Overlap", Field::overlap_percent},
      {"Overall", Field::other},
      {"Compute", Field::other},
      {"Coll.", Field::other},
      {"MPI_Test", Field::other},
      {"MPI_Wait", Field::other}};
  std::vector<Field> columns;
  std::string_view before;
  for (const std::string_view whole : headings.words) {
    const std::string_view word = whole.substr(0, whole.find('('));
    const bool continues = is_among(before, "Avg Min Max Tail Transmit");
    if (word == "Tail") {
      const bool is_time = !headings.has("MB/s") && !headings.has("Overlap");
      columns.push_back(is_time && before == "P50"
                            ? Field::p50_us
                            : (is_time && before == "P99" ? Field::p99_us : Field::other));
    } else if (continues) {
      // "Avg Bandwidth" is no time.
      if (!is_among(word, "Latency Comm. Lat BW Size")) return {Field::other};
    } else if (known.contains(word)) {
      columns.push_back(known.at(word));
    }
    before = word;
  }
  return columns.empty() ? std::vector{Field::other} : columns;
}

/// "DH" from "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)".
std::string places_in(const LogLine& line) {
  std::vector<std::string> places;
  for (const std::string_view word : line.words) {
    if (word.starts_with('(') && word.ends_with(')'))
      places.emplace_back(word.substr(1, word.size() - 2));
  }
  return join(places, "");
}

/// "lock_all" from "MPI_Win_lock_all/unlock_all": the word that -w or -s takes.
std::string flag_word(std::string_view function) {
  if (function.starts_with("MPI_Win_")) function.remove_prefix(8);
  function = function.substr(0, function.find('/'));
  if (function == "create_dynamic") return "dynamic";
  return std::string(function == "post" ? "pscw" : function);
}

/// The ranks and the settings, which most of the programs do not print.
void read_command(const std::vector<std::string>& words, std::string_view program,
                  LatencyTable& table) {
  const auto own = std::ranges::find_if(words, [&](const std::string& word) {
    return word.ends_with(fmt::format("osu_{}", program));
  });
  if (own == words.end() || std::ranges::count(words, ":") > 0) return;
  table.window =
      whole_number(flag_value({own, words.end()}, "W window-size")).value_or(table.window);
  const auto launcher = std::find_if(words.begin(), own, [](std::string_view word) {
    word.remove_prefix(word.rfind('/') + 1);
    return is_among(split(word, '.').front(), "mpirun mpiexec srun aprun");
  });
  // These have a -n of their own.
  const auto wrapper = std::find_if(launcher, own, [](std::string_view word) {
    return is_among(word.substr(word.rfind('/') + 1), "nice ionice perf nsys xargs");
  });
  table.common.ranks = small_number(flag_value({launcher, wrapper}, "n np ntasks"));
  for (auto word = launcher; word != wrapper && !table.common.ranks; ++word) {
    if (word->starts_with("-n")) table.common.ranks = small_number(word->substr(2));
  }
  table.common.in_place = std::any_of(
      own, words.end(), [](const std::string& word) { return is_among(word, "-l --in-place"); });
  const std::string_view root = flag_value({own, words.end()}, "k root-rank");
  if (root.starts_with("fixed:")) table.common.root = small_number(root.substr(6));
  if (root == "rotate") table.common.options.set(Option::root_shift);
}

}  // namespace

bool LatencyLog::take_osu_title(const LogLine& line) {
  const std::optional<OsuTitle> title = read_osu_title(line);
  if (!title) return false;
  begin_run(line, Title::osu).common.transport = title->transport;
  output_.line_above.clear();
  const OsuCommand command = std::exchange(osu_command_, {});
  const std::string senders = std::exchange(osu_senders_, "");
  const std::string receivers = std::exchange(osu_receivers_, "");
  if (title->operation == "hello_world") return true;  // which times nothing
  LatencyTable& table = begin_table(line, title->operation);
  table.scattered = LatencyTable::Scattered::all_elements;
  table.window = kDefaultWindow;
  if (title->program == nullptr) return true;
  table.common.program = fmt::format("osu_{}", title->program->name);
  table.on_all_pairs = title->program->on_all_pairs;
  if (is_among(title->program->name, "latency_mt latency_mp")) {
    // Old versions do not print the counts, and have these.
    const bool forks = title->program->name == "latency_mp";
    table.common.options.set(forks ? Option::forks : Option::threads,
                             fmt::format("{}:{}", senders.empty() ? (forks ? "2" : "1") : senders,
                                         receivers.empty() ? "2" : receivers));
  }
  // Only the programs of version 7 name their type.
  if (title->operation == "accumulate" || title->operation == "get_accumulate")
    table.reduced_type = "char";
  if (title->operation == "fetch_and_op" || title->operation == "compare_and_swap")
    table.reduced_type = table.moved_type = "int64";
  if (command.count == 1) read_command(command.words, title->program->name, table);
  if (output_.given_ranks) table.common.ranks.reset();
  if (!table.on_all_pairs && !find_operation(title->operation)->is_collective())
    table.common.ranks = 2;
  return true;
}

/// The table that a heading belongs to. Under one title come only further types.
LatencyTable& LatencyLog::osu_table(const LogLine& line, bool continues) {
  if (table_ && table_->rows.empty()) return *table_;
  if (table_ && continues && output_.line_above.empty()) {
    LatencyTable next = *table_;
    next.line = line.number;
    next.rows.clear();
    next.faults.clear();
    end_table();
    return table_.emplace(std::move(next));
  }
  LatencyTable& table = begin_table(line, "");
  table.scattered = LatencyTable::Scattered::all_elements;
  table.window = kDefaultWindow;
  return table;
}

/// "# Measured by nbodymark 1.0, transport mpi, 4 ranks", and any options.
bool LatencyLog::take_own_credit(const LogLine& line) {
  if (!run_ || run_->title != Title::osu || !table_ || !table_->rows.empty() ||
      !line.is_comment() || !line.has("nbodymark"))
    return false;
  std::string_view before;
  for (const std::string_view whole : line.words) {
    const std::string_view word = split(whole, ',').front();
    if (before == "transport") table_->common.transport = word;
    if (word == "ranks") table_->common.ranks = small_number(before);
    if (word == "rows") run_->planned_rows = whole_number(before).value_or(0);
    if (word == "in_place") table_->common.in_place = true;
    if (word.starts_with("root=")) table_->common.root = small_number(word.substr(5));
    table_->common.options.set_word(word);
    before = word;
  }
  table_->window =
      whole_number(table_->common.options.value(Option::window)).value_or(table_->window);
  return true;
}

bool LatencyLog::take_osu_heading(const LogLine& line) {
  if (const std::string_view type = line.after("Datatype:"); !type.empty()) {
    LatencyTable& table = osu_table(line, true);
    table.reduced_type = mpi_type_name(type);
    table.moved_type = table.reduced_type == "char" ? "byte" : table.reduced_type;
    return true;
  }
  const bool has_size = !line.after("Size").empty();
  // Some versions, and Markdown, leave out the # of the headings.
  const bool is_expected = line.is_comment() || (table_ && table_->columns.empty());
  if (line.after("Size") == "Avg" ||
      (is_expected && (has_size && (line.is_comment() || line.words.front() == "Size"))) ||
      (is_expected && (line.after("Avg") == "Latency(us)" || line.has("Overall(us)")))) {
    osu_table(line, false).columns = osu_columns(line);
    return true;
  }
  if (!line.is_comment() || !run_ || run_->title != Title::osu || !table_) return false;

  if (line.has(" Buffer on ") || line.has(" Memory on ")) {
    LatencyTable& table = osu_table(line, true);
    const std::string places = places_in(line);
    if (places == "HH" && table.common.transport.find("mpi") != std::string::npos) {
      table.common.transport = "mpi";
    } else if (places != "DD") {
      table.common.options.set(Option::buffers, places);
    }
  } else if (const std::string kind = flag_word(line.after("creation:")); !kind.empty()) {
    LatencyTable& table = osu_table(line, true);
    if (kind != "allocate") table.common.options.set(Option::window_kind, kind);
  } else if (const std::string sync = flag_word(line.after("Synchronization:")); !sync.empty()) {
    LatencyTable& table = osu_table(line, true);
    if (sync != (table.common.operation == "put_bibw" ? "pscw" : "flush"))
      table.common.options.set(Option::sync, sync);
  } else if (const auto pairs = small_number(line.after("pairs:"))) {
    LatencyTable& table = osu_table(line, true);
    table.common.ranks = 2 * *pairs;
    table.window = whole_number(line.after("size:")).value_or(0);  // "varied" under -V
  } else if (table_->window == 0 && line.has("Uni-directional Bandwidth")) {
    osu_table(line, true);
  } else if (table_->window == 0 && line.has("Message Rate Profile")) {
    table_->columns = {Field::bytes, Field::messages_per_second};
  } else if (table_->window == 0 && line.words.size() > 1 && whole_number(line.words[1])) {
    table_->windows.clear();
    for (const std::string_view word : line.words) {
      if (const auto window = whole_number(word)) table_->windows.push_back(*window);
    }
    if (table_->rows.empty()) table_->columns = {Field::bytes, Field::megabytes_per_second};
  } else {
    return false;
  }
  return true;
}

bool LatencyLog::take_osu_message(const LogLine& line) {
  const bool is_open = run_ && run_->title == Title::osu;
  if (is_open && line.has("This is a test with")) return true;
  if (line.is_comment() && line.has("Number of") && whole_number(line.words.back()) &&
      (line.has(" threads:") || line.has("forked processes"))) {
    (line.has("ender") ? osu_senders_ : osu_receivers_) = line.words.back();
    return true;
  }
  // The atomic programs give the target's verdict only after the table.
  if (is_open && table_ && line.has("tests fail data validation")) {
    for (LatencyTable::Row& row : table_->rows) row.status = Status::wrong;
    return true;
  }
  if (is_open && (line.has("Atomic Data Validation") || line.has("combinations of ops")))
    return true;
  if (is_open && table_ && line.has("DATA VALIDATION ERROR")) {
    const auto bytes = whole_number(split(line.after("size"), '.').front());
    table_->faults.push_back({bytes, table_->rows.size()});
    return true;
  }
  if (const auto mean_ms = small_number(line.after("avg:"));
      is_open && table_ && table_->common.operation == "init" && mean_ms) {
    const auto us_after = [&](std::string_view word) {
      const auto ms = small_number(line.after(word));
      return ms ? std::optional(1e3 * *ms) : std::nullopt;
    };
    LatencyTable::Row& row = table_->rows.emplace_back(LatencyTable::Row{table_->common});
    // In `text`, that word has passed for a host's prefix.
    if (const auto at = line.raw.find("nprocs: "); at != std::string_view::npos)
      row.ranks = small_number(split(line.raw.substr(at + 8), ',').front());
    row.bytes = 0;
    row.t_min_us = us_after("min:");
    row.t_max_us = us_after("max:");
    row.t_avg_us = us_after("avg:");
    table_->moved_type.clear();
    return true;
  }
  if (line.has("osu_") && !line.tells_of_a_crash())
    osu_command_ = {osu_command_.count + 1, {line.words.begin(), line.words.end()}};
  return false;
}

}  // namespace nbodymark
