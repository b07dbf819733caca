// What IMB prints around its rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"
#include "src/results/import/latency_log.hpp"

namespace nbodymark {
namespace {

/// The settings in the calling sequence that change the method, in our sweeps' words.
CaseOptions options_in(const Cells& words, const std::string& timing) {
  const auto is_on = [](std::string_view value) {
    return is_among(lower_case(value), "on 1 yes enable");
  };
  CaseOptions options;
  if (const auto gpus = whole_number(flag_value(words, "g ngpus")); gpus > 1U)
    options.set(Option::gpus, *gpus);
  if (const auto graphs = whole_number(flag_value(words, "G cudagraph")); graphs > 0U)
    options.set(Option::graph, *graphs);
  if (const std::string_view cache = flag_value(words, "off_cache"); !cache.empty()) {
    const auto parts = split(cache, ',');
    options.set(Option::off_cache,
                fmt::format("{}:{}", parts[0] == "-1" ? "8" : number_cell(parse_number(parts[0])),
                            parts.size() > 1 ? parts[1] : "64"));
  }
  if (is_on(flag_value(words, "root_shift"))) options.set(Option::root_shift);
  if (const std::string_view sync = flag_value(words, "sync");
      !sync.empty() && !is_on(sync) && timing != "pipelined")
    options.set(Option::no_sync);
  if (const std::string_view map = flag_value(words, "map"); !map.empty())
    options.set(Option::map, map);
  return options;
}

std::vector<Field> imb_columns(const LogLine& headings) {
  static const std::map<std::string_view, Field> known{{"#bytes", Field::bytes},
                                                       {"#repetitions", Field::iterations},
                                                       {"t_min[usec]", Field::least_us},
                                                       {"t_max[usec]", Field::most_us},
                                                       {"t_avg[usec]", Field::mean_us},
                                                       {"t[usec]", Field::mean_us},
                                                       {"t_pure[usec]", Field::mean_us},
                                                       {"overlap[%]", Field::overlap_percent},
                                                       {"defects", Field::defects},
                                                       {"Group", Field::group},
                                                       {"Msg/sec", Field::messages_per_second}};
  std::vector<Field> columns;
  for (const std::string_view word : headings.words) {
    // Beside a time, the bandwidth is of the slowest rank and says nothing new.
    const bool is_figure = word == "Mbytes/sec" && headings.has("Msg/sec");
    columns.push_back(known.contains(word)
                          ? known.at(word)
                          : (is_figure ? Field::megabytes_per_second : Field::other));
  }
  return columns;
}

/// Empty unless the numbers relate as only IMB's would.
std::vector<Field> columns_by_shape(const LogLine& row) {
  const auto& words = row.words;
  if (words.size() < 4 || words.size() > 6 || !whole_number(words[0]) || !whole_number(words[1]) ||
      !std::all_of(words.begin() + 2, words.end(), [](std::string_view word) {
        return decimals_of(word) == 2 && parse_number(word);
      })) {
    return {};
  }
  const auto real = [&](std::size_t at) { return parse_number(words[at]).value(); };
  if (words.size() == 4) {
    // PingPong, whose megabyte was 2^20 bytes at first.
    if (std::abs(real(2) * real(3) - 0.977 * real(0)) >
        0.025 * real(0) + 0.006 * (real(2) + real(3)))
      return {};
    return {Field::bytes, Field::iterations, Field::mean_us, Field::other};
  }
  if (real(2) > real(4) || real(4) > real(3)) return {};
  std::vector columns{Field::bytes, Field::iterations, Field::least_us, Field::most_us,
                      Field::mean_us};
  columns.resize(words.size(), Field::other);
  return columns;
}

}  // namespace

LatencyTable& LatencyLog::begin_imb_table(const LogLine& line, std::string_view operation) {
  LatencyTable& table = begin_table(line, operation);
  const Run& run = run_.value();
  const auto is_before = [&](int year, int update = 0) {
    return run.imb_version.first > 0 && run.imb_version < std::pair(year, update);
  };
  table.common.options = options_in(run.preamble, run.common.timing);
  // The defaults of -sync and -root_shift changed in 2017.
  if (is_before(2017)) table.common.options.set(Option::imb_before_2017);
  if (is_before(2019)) table.scattered = LatencyTable::Scattered::all_bytes;
  table.window =
      whole_number(flag_value(run.preamble, "window_size")).value_or(is_before(2021, 2) ? 64 : 256);
  return table;
}

/// For a row whose headings were cut off.
bool LatencyLog::take_imb_row_by_shape(const LogLine& line) {
  const std::vector<Field> columns = columns_by_shape(line);
  if (columns.empty()) return false;
  LatencyTable& table = table_ ? *table_ : begin_imb_table(line, "");
  table.columns = columns;
  return table.take_row(line, output_);
}

bool LatencyLog::take_imb_preamble(const LogLine& line) {
  const bool is_ours =
      line.has("nbodymark") && !line.after("transport").empty() && line.words.back() == "timing";
  if (is_ours || (line.has("MPI Benchmark") && line.has("part"))) {
    Run& run = begin_run(line, Title::imb);
    for (const char* before : {"Benchmarks", "Suite"}) {
      std::string_view version = line.after(before);
      if (version.starts_with('V')) version.remove_prefix(1);
      const auto parts = split(version.substr(0, version.find(',')), '.');
      if (const auto year = small_number(parts[0]))
        run.imb_version = {*year, parts.size() > 1 ? small_number(parts[1]).value_or(0) : 0};
    }
    if (is_ours) {
      run.common.transport = split(line.after("transport"), ',').front();
      run.common.timing = line.words[line.words.size() - 2];
    }
    return true;
  }
  if (line.has("All processes entering MPI_Finalize")) {
    if (run_) run_->has_end = true;
    end_run();
    return true;
  }
  if (!run_ || run_->title != Title::imb || run_->has_tables || !line.is_comment()) return false;
  if (line.has("MPI_Datatype")) {
    (line.has("reductions") ? run_->reduced_type : run_->moved_type) =
        mpi_type_name(line.words.back());
  }
  if (line.has("MPI_Op")) run_->common.redop = mpi_type_name(line.words.back());
  run_->preamble.insert(run_->preamble.end(), line.words.begin() + 1, line.words.end());
  return true;
}

bool LatencyLog::take_imb_heading(const LogLine& line) {
  if (std::string_view name = line.after("Benchmarking");
      !name.empty() && line.words.size() <= 3 && line.is_comment()) {
    if (name.starts_with("Multi-")) name.remove_prefix(6);
    if (name.ends_with("_pure")) name.remove_suffix(5);
    LatencyTable& table = begin_imb_table(line, name);
    // IMB-EXT, which uses fences, spells these with a capital. IMB-RMA does not.
    if (name.ends_with("dir_Put") || name.ends_with("dir_Get"))
      table.common.options.set(Option::sync, "fence");
    if (name == "Compare_and_swap") table.moved_type = "int32";
    return true;
  }
  const bool counts_ranks = line.after("processes") == "=";
  if (!counts_ranks && !line.has("#repetitions")) {
    if (!table_ || !table_->columns.empty()) return false;
    if (line.has("groups of")) {
      table_->common.ranks = small_number(line.after("of"));
      table_->common.options.set(Option::groups, line.after("("));
    } else if (!line.after("MODE:").empty()) {
      table_->common.options.set(Option::mode, lower_case(line.after("MODE:")));
    } else if (!line.after("redop").empty()) {  // our own line, for what IMB's headings do not say
      for (const std::string_view word : line.words) table_->common.options.set_word(word);
      table_->moved_type = table_->reduced_type = split(line.after("type"), ',').front();
      table_->common.redop = split(line.after("redop"), ',').front();
      table_->common.root = small_number(line.after("root"));
    } else {
      return false;
    }
    return true;
  }
  LatencyTable& table = table_ && table_->columns.empty() ? *table_ : begin_imb_table(line, "");
  if (counts_ranks) {
    table.common.ranks = small_number(split(line.after("="), ';').front());
  } else {
    table.columns = imb_columns(line);
    // All ranks take part in IMB-EXT's Accumulate, and two in IMB-RMA's.
    if (table.common.operation == "accumulate" && !line.has("Mbytes/sec"))
      table.common.operation = "accumulate_to_root";
  }
  return true;
}

/// A build with -DCHECK prints "3: Error Bcast,size = 4,sample #0" and some lines of detail, though
/// the row may then show no defects.
bool LatencyLog::take_imb_fault(const LogLine& line) {
  const bool names_size = line.has("Error ") && line.has("size = ") && line.has("sample #");
  if (!names_size && !line.has("Got invalid buffer")) {
    return table_ && !table_->faults.empty() &&
           std::ranges::any_of(
               std::array{"pos: ", "Buffer entry", "Buffer, 1st", "Buffer in bytewise", "buffer:"},
               [&](const char* part) { return line.raw.find(part) != std::string_view::npos; });
  }
  if (!table_) {
    output_.warn(line.number, "IMB reports wrong data here, outside any table");
    output_.has_incomplete_run = true;
  } else if (names_size) {
    table_->faults.push_back(
        {whole_number(split(line.after("="), ',').front()), table_->rows.size()});
  } else if (table_->faults.empty()) {
    table_->faults.push_back({std::nullopt, table_->rows.size()});
  }
  return true;
}

}  // namespace nbodymark
