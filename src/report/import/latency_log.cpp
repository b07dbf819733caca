#include "src/report/import/latency_log.hpp"

#include <algorithm>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

/// "float" for "MPI_FLOAT".
std::string type_name(std::string_view logged) {
  if (logged.starts_with("MPI_")) logged.remove_prefix(4);
  const std::string name = lower_case(logged.substr(0, logged.find('.')));
  return name == "int" ? "int32" : name;
}

/// The settings in IMB's calling sequence that change the method, in our sweeps' words.
std::vector<std::string> imb_options(const LogLine& line) {
  const auto is_on = [](std::string_view value) {
    return value == "on" || value == "1" || value == "yes" || value == "enable";
  };
  std::vector<std::string> options;
  if (const std::string_view cache = line.after("-off_cache"); !cache.empty()) {
    const auto parts = split(cache, ',');
    options.push_back(fmt::format("off_cache={}:{}", parts[0] == "-1" ? "8" : parts[0],
                                  parts.size() > 1 ? parts[1] : "64"));
  }
  if (is_on(line.after("-root_shift"))) options.emplace_back("root_shift");
  if (!line.after("-sync").empty() && !is_on(line.after("-sync"))) options.emplace_back("sync=off");
  if (!line.after("-map").empty()) options.push_back(fmt::format("map={}", line.after("-map")));
  return options;
}

/// From "# OSU MPI-CUDA All-to-All Personalized Exchange Latency Test v7.4".
std::string osu_operation(const LogLine& line) {
  const auto library =
      std::ranges::find_if(line.words,
                           [](std::string_view word) { return word.ends_with("OSU"); }) +
      1;
  std::string name = lower_case(join({library + 1, std::find_if(library + 1, line.words.end(),
                                                                [](std::string_view word) {
                                                                  return word == "Latency" ||
                                                                         word == "Test" ||
                                                                         word == "Personalized";
                                                                })},
                                     "_"));
  if (name.starts_with("all-to-all")) name.replace(0, 10, "alltoall");
  return name.empty() ? "pingpong" : name;
}

}  // namespace

void LatencyLog::begin_run(const LogLine& line, bool has_title) {
  end_run();
  run_ = {.line = line.number,
          .has_title = has_title,
          .common = {.transport = "mpi", .timing = "barrier", .label = output_.line_above}};
}

LatencyTable& LatencyLog::begin_table(const LogLine& line, std::string_view operation) {
  end_table();
  // Tables pasted without their preamble are one run until some text comes between them.
  if (!run_ || (!run_->has_title && !output_.line_above.empty())) begin_run(line, false);
  run_->has_tables = true;
  table_ = {.line = line.number,
            .common = run_->common,
            .options = run_->options,
            .moved_type = run_->moved_type,
            .reduced_type = run_->reduced_type,
            .scatters_the_total = run_->imb_year > 0 && run_->imb_year <= 2018};
  table_->common.operation = operation_name(operation);
  return *table_;
}

void LatencyLog::end_table() {
  if (table_) table_->finish(output_, run_.value().line);
  table_.reset();
}

void LatencyLog::end_run() {
  end_table();
  if (run_ && (run_->has_title || !run_->has_tables) && !(run_->has_end && run_->has_tables)) {
    output_.warn(run_->line,
                 run_->has_tables ? "this run of IMB is cut short" : "this run of IMB has no rows");
    output_.has_unfinished_run = true;
  }
  run_.reset();
}

bool LatencyLog::take(const LogLine& line) {
  if (line.begins_with_number()) {
    if (table_ && !table_->columns.empty()) return table_->take_row(line, output_);
    const std::vector<Field> columns = imb_columns_by_shape(line);
    if (columns.empty()) return false;
    (table_ ? *table_ : begin_table(line, "")).columns = columns;
    return table_->take_row(line, output_);
  }
  if (take_imb_heading(line) || take_osu_heading(line) || take_imb_preamble(line)) return true;
  if (!table_) return false;
  if (line.is_elision()) {
    output_.warn(line.number, "rows are elided here");
    return true;
  }
  if (line.words.front() == "[" && !table_->rows.empty()) {
    if (!std::exchange(table_->has_extras, true))
      output_.warn(line.number, "skipped this table's lists of percentiles");
    return true;
  }
  if (table_->rows.empty()) return line.is_comment() && table_->columns.empty();
  // A launcher's message may stand between rows, but a heading or a fence ends them.
  if (line.is_comment()) end_table();
  return false;
}

bool LatencyLog::take_imb_preamble(const LogLine& line) {
  if ((line.has("MPI Benchmark") && line.has("part")) ||
      (line.has("nbodymark") && !line.after("transport").empty() &&
       line.words.back() == "timing")) {
    begin_run(line, true);
    for (const char* before : {"Benchmarks", "Suite"}) {
      std::string_view version = line.after(before);
      if (version.starts_with('V')) version.remove_prefix(1);
      run_->imb_year =
          small_number(version.substr(0, version.find_first_of(".,"))).value_or(run_->imb_year);
    }
    // The defaults of -sync and -root_shift changed in 2017.
    if (run_->imb_year > 0 && run_->imb_year < 2017) run_->options.emplace_back("imb_before_2017");
    if (line.has("nbodymark")) {
      run_->common.transport = split(line.after("transport"), ',').front();
      run_->common.timing = line.words[line.words.size() - 2];
    }
    return true;
  }
  if (line.has("All processes entering MPI_Finalize")) {
    if (run_) run_->has_end = true;
    end_run();
    return true;
  }
  if (!run_ || !run_->has_title || run_->has_tables || !line.is_comment()) return false;
  if (line.has("MPI_Datatype"))
    (line.has("reductions") ? run_->reduced_type : run_->moved_type) = type_name(line.words.back());
  if (line.has("MPI_Op")) run_->common.redop = type_name(line.words.back());
  for (std::string& option : imb_options(line)) run_->options.push_back(std::move(option));
  return true;
}

bool LatencyLog::take_imb_heading(const LogLine& line) {
  if (std::string_view name = line.after("Benchmarking");
      !name.empty() && line.words.size() <= 3 && line.is_comment()) {
    begin_table(line, name.substr(name.starts_with("Multi-") ? 6 : 0));
    return true;
  }
  const bool counts_ranks = line.after("processes") == "=";
  if (!counts_ranks && !line.has("#repetitions")) {
    if (!table_ || !table_->columns.empty()) return false;
    if (line.has("groups of")) {
      table_->common.ranks = small_number(line.after("of"));
      table_->options.push_back(fmt::format("groups={}", line.after("(")));
    } else if (!line.after("MODE:").empty()) {
      table_->options.push_back("mode=" + lower_case(line.after("MODE:")));
    } else if (!line.after("redop").empty()) {  // our own sub-tables, under -d all and its kin
      table_->moved_type = table_->reduced_type = split(line.after("type"), ',').front();
      table_->common.redop = split(line.after("redop"), ',').front();
      table_->common.root = small_number(line.after("root"));
    } else {
      return false;
    }
    return true;
  }
  if (!table_ || !table_->columns.empty()) begin_table(line, "");
  if (counts_ranks) {
    table_->common.ranks = small_number(line.after("="));
  } else {
    table_->columns = imb_columns(line);
  }
  return true;
}

bool LatencyLog::take_osu_heading(const LogLine& line) {
  if (const std::string_view library = line.after("OSU");
      !library.empty() && line.is_comment() && line.has(" Test")) {
    begin_run(line, false);
    output_.line_above.clear();
    run_->common.operation = osu_operation(line);
    if (library != "MPI")
      run_->common.transport = library == "MPI-CUDA" ? "cuda-mpi" : lower_case(library);
    begin_table(line, std::string(run_->common.operation)).scatters_the_total = true;
    return true;
  }
  const bool names_type = !line.after("Datatype:").empty();
  const bool names_columns =
      line.is_comment() && (!line.after("Size").empty() || line.after("Avg") == "Latency(us)");
  if (!names_type && !names_columns && !(line.after("Size") == "Avg")) return false;
  if (!table_ || !table_->columns.empty()) {
    // Under one title come only further types.
    const bool continues = run_ && names_type && output_.line_above.empty();
    begin_table(line, continues ? std::string(run_->common.operation) : "").scatters_the_total =
        true;
  }
  if (names_type) {
    table_->reduced_type = type_name(line.after("Datatype:"));
    table_->moved_type = table_->reduced_type == "char" ? "byte" : table_->reduced_type;
  } else {
    table_->columns = osu_columns(line);
  }
  return true;
}

}  // namespace nbodymark
