#include "nbodymark/analysis/log_reader.hpp"

#include <algorithm>
#include <array>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/analysis/latency_log.hpp"
#include "src/analysis/nccl_log.hpp"

namespace nbodymark {
namespace {

/// The line as a label; empty for a rule, a fence, or a launcher's or library's message.
std::string as_label(const LogLine& line) {
  constexpr std::array kNoise{"warning",      "error",        "failure", "srun:",     "slurmstepd",
                              "nccl version", "rccl version", "ucx ",    "libfabric", "```",
                              "~~~",          "<pre>",        "</pre>"};
  if (trim(line.text).starts_with("+ ")) return "";  // a shell's trace
  const std::string folded = lower_case(line.text);
  if (std::ranges::any_of(
          kNoise, [&](const char* noise) { return folded.find(noise) != std::string::npos; }))
    return "";
  constexpr std::string_view kDecoration = " \t#*`=-_|:+";
  const auto begin = line.text.find_first_not_of(kDecoration);
  if (begin == std::string::npos) return "";
  // "-O3" keeps its dash, and "--- run ---" loses them.
  const bool flag =
      begin > 0 && line.text[begin - 1] == '-' && (begin == 1 || line.text[begin - 2] != '-');
  const auto from = flag ? begin - 1 : begin;
  return line.text.substr(
      from, line.text.find_last_not_of(kDecoration.substr(0, kDecoration.size() - 1)) + 1 - from);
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
      output_.warn(
          first_line_,
          fmt::format("skipped {} line(s) of numbers that belong to no known table", count_));
    count_ = 0;
  }

 private:
  LogOutput& output_;
  std::size_t first_line_ = 0;
  std::size_t count_ = 0;
};

}  // namespace

std::string import_log(std::string_view text, const std::string& file,
                       const std::string& operation) {
  LogOutput output(file, operation);
  NcclLog nccl(output);
  LatencyLog latency(output);
  StrayNumbers strays(output);
  const bool abrupt = !text.ends_with('\n') && !text.ends_with('\r');
  LogLine line;
  while (!text.empty()) {
    line.read(take_line(text), nccl.hosts());
    line.ends_file_abruptly = abrupt && text.empty();
    if (line.words.empty()) continue;
    if (nccl.take(line)) {
      latency.end_run();
    } else if (latency.take(line)) {
      nccl.end_run();
    } else if (line.all_numbers() && line.words.size() > 1) {
      strays.add(line.number);
      continue;
    } else {
      if (std::string label = as_label(line); !label.empty() && !line.is_tagged)
        output.line_above = std::move(label);
      continue;
    }
    strays.report();
    output.line_above.clear();
  }
  nccl.end_run();
  latency.end_run();
  strays.report();
  return output.finish();
}

}  // namespace nbodymark
