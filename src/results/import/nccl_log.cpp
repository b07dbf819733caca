#include "src/results/import/nccl_log.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {
namespace {

bool is_word(std::string_view word) { return word != "N/A" && !parse_number(word); }

/// "-1" in "-1HIP", where a message follows a piece of a row without a space.
std::string_view cell_before_message(std::string_view word) {
  if (word.starts_with("N/A")) return "N/A";
  double ignored = 0;
  const char* end = std::from_chars(word.data(), word.data() + word.size(), ignored).ptr;
  const std::string_view cell = word.substr(0, end - word.data());
  const bool begins_word = word.size() > cell.size() + 2 &&
                           std::isalpha(static_cast<unsigned char>(*end)) != 0 &&
                           std::isalpha(static_cast<unsigned char>(end[1])) != 0;
  return begins_word && parse_number(cell) ? cell : "";
}

/// By the value of -z, which nccl-tests puts in words.
std::string_view blocking_mode(const LogLine& line) {
  if (line.has("no barrier") || line.after("-z") == "2") return "2";
  return line.has("each outer iteration") || line.after("-z") == "3" ? "3" : "";
}

}  // namespace

NcclRun& NcclLog::enter(Stage stage, const LogLine& line) {
  const bool repeats = stage == Stage::devices || stage == Stage::rows || stage == Stage::footer;
  if (stage < stage_ || (stage == stage_ && !repeats)) end_run();
  if (stage_ == Stage::none) {
    run_ = {.line = line.number, .program = std::exchange(program_above_, "")};
    run_.common = {.transport = "nccl", .timing = "pipelined", .label = output_.line_above};
    hosts_.clear();
  }
  stage_ = stage;
  return run_;
}

bool NcclLog::take(const LogLine& line) {
  if (take_row(line)) return true;
  if (line.is_elision() && stage_ != Stage::none && stage_ != Stage::footer) {
    if (stage_ == Stage::devices) run_.devices_cut = true;
    if (stage_ >= Stage::headings) output_.warn(line.number, "the log leaves out rows here");
    return true;
  }
  if (line.begins_with_number()) return false;
  if (line.has("Out of bounds values") || line.has("Avg bus bandwidth") ||
      line.has("Collective test concluded")) {
    end_row();
    if (stage_ != Stage::none) stage_ = Stage::footer;
    if (line.has("Out of bounds values")) (line.has("FAILED") ? run_.failed : run_.passed) = true;
    return true;
  }
  if (line.has("Test failure") || line.has("Test NCCL failure") || line.has("Test CUDA failure")) {
    if (stage_ == Stage::none || stage_ == Stage::footer) enter(Stage::version, line);
    if (run_.failure.empty()) run_.failure = join({line.words.begin(), line.words.end()}, " ");
    return true;
  }
  if (take_preamble(line)) return true;
  for (const std::string_view word : line.words) {
    if (word.ends_with("_perf") || word.ends_with("_perf_mpi"))
      program_above_ = nccl_program_name(word);
  }
  return false;
}

bool NcclLog::take_preamble(const LogLine& line) {
  if ((line.has("ccl-tests version") && (line.is_comment() || line.has("headers="))) ||
      line.has("nbodymark version")) {
    CollectiveRow& common = enter(Stage::version, line).common;
    for (const std::string_view word : line.words) {
      if (word.starts_with("transport=")) common.transport = word.substr(word.find('=') + 1);
      if (word.starts_with("timing=")) common.timing = word.substr(word.find('=') + 1);
      if (line.has("nbodymark")) common.options.set_word(word);
    }
  } else if (line.has("Collective test starting")) {
    enter(Stage::name, line).named = nccl_program_name(line.words.back());
  } else if (whole_number(line.after("nThread"))) {
    read_parameters(line);
  } else if (line.has("Using devices") && line.words.back() == "devices") {
    enter(Stage::devices, line);
  } else if (small_number(line.after("Rank")) && !line.after("Pid").empty() &&
             !line.after("device").empty()) {
    read_device(line);
  } else if (line.after("out-of-place") == "in-place" && line.words.size() <= 8) {
    enter(Stage::placements, line);
  } else if (line.is_comment() && line.words.size() == 2 &&
             is_among(line.words[1], "in-place out-of-place")) {
    enter(Stage::placements, line).lone_half_is_in_place = line.words[1] == "in-place";
  } else if (line.after("algbw") == "busbw" &&
             (line.after("time") == "algbw" || line.after("cputime") == "algbw")) {
    read_headings(line);
  } else {
    if (line.has("Blocking Enabled") && stage_ == Stage::parameters)
      run_.common.options.set(Option::blocking, blocking_mode(line));
    return (line.has("(GB/s)") && stage_ == Stage::headings) || line.has("# Reducing maxBytes");
  }
  return true;
}

void NcclLog::read_parameters(const LogLine& line) {
  NcclRun& run = enter(Stage::parameters, line);
  const auto number_after = [&](std::string_view word) {
    return whole_number(line.after(word)).value_or(0);
  };
  std::uint64_t grouped_calls = 1;
  for (std::size_t at = 1; at + 1 < line.words.size(); ++at) {
    if (line.words[at] != "iters:" || line.words[at - 1] == "warmup") continue;
    const auto count = whole_number(line.words[at + 1]);
    if (line.words[at - 1] == "agg") {
      grouped_calls = count.value_or(1);
    } else if (count > 0U) {  // our own table says 0 where the count changes with the size
      run.common.iterations = count;
    }
  }
  run.add_parameters(number_after("nThread"), number_after("nGpus"), number_after("graph:"),
                     grouped_calls);
}

void NcclLog::read_device(const LogLine& line) {
  NcclRun& run = enter(Stage::devices, line);
  const std::string_view host = line.after("on");
  if (hosts_.empty() || hosts_.back() != host) hosts_.emplace_back(host);
  run.add_device(small_number(line.after("Rank")).value(),
                 whole_number(line.after("Group")).value_or(0), std::string(host));
}

void NcclLog::read_headings(const LogLine& line) {
  NcclRun& run = enter(Stage::headings, line);
  const auto first = std::ranges::find(line.words, "busbw");
  const auto second = std::find(first + 1, line.words.end(), "busbw");
  NcclRun::Headings headings{.has_redop = line.has("redop"),
                             .has_root = line.has("root"),
                             .counts_wrong = line.has("wrong"),
                             .halves = second == line.words.end() ? 1U : 2U};
  if (headings.halves == 2) headings.half_width = std::max<std::size_t>(4, second - first);
  // The time and algbw stand before a half's busbw.
  const std::size_t from_first_time = line.words.end() - first + 2;
  headings.extra_columns =
      from_first_time - std::min(from_first_time, headings.halves * headings.half_width);
  run.headings = headings;
  if (line.has("cputime")) run.common.options.set(Option::cpu_time);
}

/// Rows that were picked from several runs have at most a label between them.
void NcclLog::end_run_before_picked_row(const LogLine& line) {
  if (stage_ != Stage::rows || run_.rows.empty()) return;
  const NcclRow& last = run_.rows.back();
  const bool has_label = !output_.line_above.empty();
  const bool starts_again = whole_number(line.words[0]) <= last.total_bytes &&
                            line.words[2] == last.type && line.has(last.redop);
  if (run_.headings ? has_label && starts_again : has_label || starts_again) end_run();
}

bool NcclLog::take_row(const LogLine& line) {
  const auto& words = line.words;
  const bool is_piece =
      line.all_numbers() ||
      (words.size() > 3 && std::none_of(words.begin(), words.begin() + 3, is_word));
  if (words.size() >= 3 && whole_number(words[0]) && whole_number(words[1]) &&
      nccl_type_bytes(words[2])) {
    end_row();
    end_run_before_picked_row(line);
    enter(Stage::rows, line);
    row_line_ = line.number;
  } else if (row_.empty() || !is_piece) {
    if (stage_ != Stage::rows || !line.all_numbers()) return false;
    output_.warn(line.number, "skipped a piece of a row");
    return true;
  }
  for (const std::string_view word : words) {
    // Not a launcher's label, nor the time stamp that -S adds.
    const bool date = is_word(word) && word.size() == 10 && word[4] == '-';
    if (date || word.find(':') != std::string_view::npos) continue;
    if (row_.size() <= 3 || !is_word(word) || is_among(word, "nan -nan inf")) {
      row_.emplace_back(word);
      continue;
    }
    // From here on the line is some library's message, or columns of names.
    if (const std::string_view cell = cell_before_message(word); !cell.empty())
      row_.emplace_back(cell);
    break;
  }
  const NcclRun::Headings layout = run_.headings.value_or(NcclRun::Headings{});
  if (row_.size() >= leading_words() + layout.halves * layout.half_width) end_row();
  return true;
}

/// Size, count and type; then the reduction and the root, where the row has them.
std::size_t NcclLog::leading_words() const {
  const std::size_t before_root = row_.size() > 3 && is_word(row_[3]) ? 4 : 3;
  const bool has_root =
      run_.headings ? run_.headings->has_root
                    : row_.size() > before_root &&
                          (row_[before_root] == "-1" || (row_.size() - before_root) % 4 == 1);
  return before_root + (has_root ? 1 : 0);
}

void NcclLog::end_row() {
  if (row_.empty()) return;
  const std::size_t leading = leading_words();
  const std::vector<std::string> words = std::exchange(row_, {});
  const NcclRun::Headings layout = run_.headings.value_or(NcclRun::Headings{});
  const std::size_t width = layout.half_width;
  const std::size_t end = leading + layout.halves * width;
  const bool has_redop = words.size() > 3 && is_word(words[3]);
  NcclRow row{.total_bytes = whole_number(words[0]).value(),
              .count = whole_number(words[1]).value(),
              .type = words[2],
              .redop = has_redop ? words[3] : ""};
  if (leading > (has_redop ? 4U : 3U) && words.size() >= leading) {
    row.root = small_number(words[leading - 1]).value_or(-1);
  }
  for (std::size_t at = leading;
       at + width <= std::min(end, words.size()) && words.size() <= end + layout.extra_columns;
       at += width) {
    const auto time_us = parse_number(words[at]);
    const auto algbw = parse_number(words[at + 1]);
    const auto busbw = parse_number(words[at + 2]);
    const bool unchecked = words[at + 3] == "N/A";
    if (!(time_us >= 0.0 && algbw && busbw)) break;
    // An error that is "nan" or "inf" is as wrong as can be.
    row.halves.push_back(
        {layout.halves == 1 ? run_.lone_half_is_in_place : at > leading, *time_us, *algbw, *busbw,
         unchecked ? std::nullopt : std::optional(parse_number(words[at + 3]).value_or(1e18))});
  }
  const bool skips_in_place = layout.halves == 2 && row.halves.size() == 1 && words.size() == end &&
                              words[leading + width] == "N/A";
  if (row.halves.size() < layout.halves && !skips_in_place) {
    output_.warn(row_line_, row.halves.empty() ? "skipped a row that is truncated or garbled"
                                               : "this row lacks its in-place half");
  }
  if (!row.halves.empty()) run_.rows.push_back(std::move(row));
}

void NcclLog::end_run() {
  if (stage_ == Stage::none) return;
  end_row();
  const std::string cause = run_.failure.empty() ? "" : ": " + quote_for_message(run_.failure);
  if (run_.rows.empty() || stage_ != Stage::footer) output_.has_incomplete_run = true;
  if (run_.rows.empty()) {
    output_.warn(run_.line, "this run of nccl-tests has no rows" + cause);
  } else {
    if (stage_ != Stage::footer)
      output_.warn(run_.line, "this run of nccl-tests is incomplete" + cause);
    write_rows(run_, output_);
  }
  stage_ = Stage::none;
}

}  // namespace nbodymark
