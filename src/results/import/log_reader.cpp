#include "src/results/import/log_reader.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/results/import/latency_log.hpp"
#include "src/results/import/nccl_json.hpp"
#include "src/results/import/nccl_log.hpp"

namespace nbodymark {
namespace {

/// The line as a label; empty for a rule, a fence, or a launcher's or library's message.
std::string as_label(const std::string& text) {
  constexpr std::array kNoise{"warning:",   " warn ",     "error:", "  error ",  "srun:",
                              "slurmstepd", "libfabric:", "+cuda",  "+hip",      "```",
                              "~~~",        "<pre>",      "</pre>", "nbodymark:"};
  if (trim(text).starts_with("+ ")) return "";  // a shell's trace
  const std::string folded = lower_case(text);
  if (std::ranges::any_of(
          kNoise, [&](const char* noise) { return folded.find(noise) != std::string::npos; }))
    return "";
  constexpr std::string_view kDecoration = " \t#*`=-_|:+";
  const auto begin = text.find_first_not_of(kDecoration);
  if (begin == std::string::npos) return "";
  // "-O3" keeps its dash, and "--- run ---" loses them.
  const bool flag = begin > 0 && text[begin - 1] == '-' && (begin == 1 || text[begin - 2] != '-');
  const auto from = flag ? begin - 1 : begin;
  return text.substr(
      from, text.find_last_not_of(kDecoration.substr(0, kDecoration.size() - 1)) + 1 - from);
}

/// A line such as "run1:" or "[ring]" looks like a launcher's prefix before nothing. It is a label
/// unless the next line has the same prefix.
class DoubtfulLabel {
 public:
  void settle(std::string_view raw, const LogLine& line, LogOutput& output) {
    if (raw.empty()) return;
    if (!held_.empty() && !raw.starts_with(split(held_, ' ').front()))
      output.line_above = as_label(held_);
    const bool lost_prefix = raw != trim(line.text) && !line.is_tagged && !line.had_common_prefix &&
                             raw.find("NCCL") == std::string_view::npos;
    const bool is_named =
        std::isalpha(static_cast<unsigned char>(
            raw.substr(raw.starts_with('[') && raw.size() > 1 ? 1 : 0).front())) != 0;
    held_ = lost_prefix && is_named && line.words.size() <= 1 && !line.is_comment() ? raw : "";
  }

 private:
  std::string held_;
};

/// "a.log" where grep has put "a.log:" before the line; otherwise empty.
std::string_view grepped_file(std::string_view raw) {
  const std::string_view name = raw.substr(0, raw.find_first_of(": \t"));
  const std::string_view suffix = name.substr(std::min(name.rfind('.'), name.size()));
  return raw.substr(name.size()).starts_with(':') && is_among(suffix, ".log .out .txt .dat .stdout")
             ? name
             : "";
}

/// Consecutive lines of numbers that no reader took.
class StrayNumbers {
 public:
  explicit StrayNumbers(LogOutput& output) : output_(output) {}

  void add(std::size_t line) {
    if (count_++ == 0) first_line_ = line;
  }
  void report() {
    if (count_ > 0)
      output_.warn(first_line_, fmt::format("skipped {} of numbers that belong to no known table",
                                            counted(count_, "line")));
    count_ = 0;
  }

 private:
  LogOutput& output_;
  std::size_t first_line_ = 0;
  std::size_t count_ = 0;
};

}  // namespace

void read_log(std::string_view text, LogOutput& output) {
  if (read_nccl_json(text, output)) return output.finish();
  const LinePrefixes prefixes(text);
  NcclLog nccl(output);
  LatencyLog latency(output);
  StrayNumbers strays(output);
  const bool abrupt = !text.ends_with('\n') && !text.ends_with('\r');
  LogLine line;
  DoubtfulLabel doubtful;
  std::string_view last_file;
  while (!text.empty()) {
    std::string_view raw = take_line(text);
    if (const auto zero = raw.rfind('\0'); zero != std::string_view::npos) {
      // Headings may be lost too, so what follows need not belong to the table before.
      output.warn(line.number + 1,
                  "skipped zero bytes (NULs), which a crash can leave; rows may be lost here");
      output.has_incomplete_run = true;
      nccl.end_run();
      latency.end_run();
      raw = raw.substr(zero + 1).starts_with('#') ? raw.substr(zero + 1) : "";
    }
    if (const std::string_view file = grepped_file(raw); !file.empty()) {
      raw.remove_prefix(file.size() + 1);
      if (std::exchange(last_file, file) != file) {
        nccl.end_run();
        latency.end_run();
        output.line_above = file;
      }
    }
    line.read(raw, nccl.hosts(), prefixes);
    doubtful.settle(trim(raw), line, output);
    line.ends_file_abruptly = abrupt && text.empty();
    if (latency.take_own_credit(line)) continue;
    if (!line.words.empty() && nccl.take(line)) {
      latency.end_run();
    } else if (latency.take(line)) {
      nccl.end_run();
    } else if (line.looks_like_a_row()) {
      strays.add(line.number);
      continue;
    } else {
      if (std::string label = as_label(line.text);
          !label.empty() && !line.is_tagged && !line.tells_of_a_crash())
        output.line_above = std::move(label);
      continue;
    }
    strays.report();
    output.line_above.clear();
  }
  nccl.end_run();
  latency.end_run();
  strays.report();
  output.finish();
}

}  // namespace nbodymark
