#include "src/results/import/log_line.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

void erase_all(std::string& text, std::string_view part) {
  for (auto at = text.find(part); at != kNowhere; at = text.find(part, at))
    text.replace(at, part.size(), " ");
}

constexpr std::size_t kDateLength = 24;

/// As in "Mon Jan  5 09:30:00 2026".
bool ends_with_date(std::string_view text) {
  if (text.size() < kDateLength) return false;
  text.remove_prefix(text.size() - kDateLength);
  return is_among(text.substr(0, 3), "Mon Tue Wed Thu Fri Sat Sun") && text[13] == ':' &&
         text[16] == ':';
}

/// Open MPI's "[1,0]<stdout>:" and the time before it, wherever they stand. What goes to stderr is
/// never part of a table.
void remove_output_tags(std::string& text) {
  for (auto at = text.find("]<std"); at != kNowhere; at = text.find("]<std")) {
    auto begin = std::min(text.rfind('[', at), at);
    if (ends_with_date(std::string_view(text).substr(0, begin))) begin -= kDateLength;
    const auto end = text.compare(at, 9, "]<stderr>") == 0 ? kNowhere : text.find(':', at);
    text.replace(begin, end == kNowhere ? kNowhere : end + 1 - begin, " ");
  }
}

void remove_colours(std::string& text) {
  for (auto at = text.find('\033'); at != kNowhere; at = text.find('\033', at)) {
    const auto end = text.find_first_of("mK", at);
    text.erase(at, end == kNowhere ? kNowhere : end + 1 - at);
  }
}

/// srun's "12:", MPICH's "[12]", a pod's "[name]", a Markdown quote, or part of a time stamp.
bool is_prefix(std::string_view word) {
  if (word == ">" ||
      (word.starts_with('[') && word.size() > 2 && (word.ends_with(']') || word.ends_with("]:"))))
    return true;
  const std::string_view bare = word.substr(word.starts_with('[') ? 1 : 0);
  const bool date = bare.size() >= 10 && bare[4] == '-' && bare[7] == '-';
  return bare.find_first_of(kDigits) == 0 && (date || bare.find(':') != kNowhere) &&
         bare.find_first_not_of("0123456789:-+.,TZ]") == kNowhere;
}

void remove_prefixes(std::string& text) {
  while (true) {
    const auto begin = text.find_first_not_of(" \t");
    if (begin == kNowhere) return;
    // Ray's and SkyPilot's "(worker1, rank=1, pid=88)".
    if (const auto close = text.find(')');
        text[begin] == '(' && close != kNowhere && text.find("pid=") < close) {
      text.erase(0, close + 1);
      continue;
    }
    const auto end = std::min(text.find_first_of(" \t", begin), text.size());
    const std::string word = text.substr(begin, end - begin);
    // pdsh's "node7:" counts only before what a benchmark prints.
    const std::string_view next = trim(std::string_view(text).substr(end));
    const bool host = word.ends_with(':') && !word.starts_with('#') &&
                      (next.find_first_of("#0123456789") == 0 ||
                       (next.empty() && word.find_first_of(kDigits) != kNowhere));
    if (!is_prefix(word) && !host) return;
    text.erase(0, end);
    // nccl-tests writes a row in three pieces, and the launcher may label each.
    if (word.ends_with(':') || word.ends_with(']')) erase_all(text, word + ' ');
  }
}

/// NCCL's "host:pid:tid [gpu] NCCL INFO ...", which may follow part of a row without a space.
void remove_chatter(std::string& text, const std::vector<std::string>& hosts) {
  if (text.find("MPI startup()") != kNowhere) text.clear();
  for (const char* banner : {"NCCL version ", "RCCL version "}) {
    const auto at = text.find(banner);
    if (at != kNowhere && at > 0 && text[at - 1] != ' ') text.resize(at);
  }
  const auto mark = text.find("] NCCL ");
  if (mark == kNowhere) return;
  const auto word_end = text.rfind(" [", mark);
  if (word_end == kNowhere || word_end == 0) return text.clear();
  const auto word_begin = text.find_last_of(" \t", word_end - 1) + 1;
  const std::string_view glued =
      std::string_view(text).substr(word_begin, text.find(':', word_begin) - word_begin);
  std::size_t kept = glued.starts_with("N/A")
                         ? 3
                         : std::min(glued.find_first_not_of("0123456789-."), glued.size());
  for (const std::string& host : hosts) {
    if (glued.ends_with(host)) kept = glued.size() - host.size();
  }
  text.resize(word_begin + kept);
}

/// The mark after the first heading of a table of IMB or OSU; nothing for any other line.
std::optional<char> delimiter_of_headings(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("\"# \t"), text.size()));
  for (const std::string_view heading : {"bytes", "repetitions", "Size"}) {
    if (!text.starts_with(heading)) continue;
    const auto after = text.find_first_not_of('"', heading.size());
    return after != kNowhere && (text[after] == ',' || text[after] == ';') ? text[after] : ' ';
  }
  return std::nullopt;
}

}  // namespace

/// A table that went through a spreadsheet has commas or semicolons between its cells.
void LogLine::remove_delimiters() {
  if (text.ends_with(",,") || text.ends_with(";;")) text.erase(text.find_last_not_of(",;") + 1);
  const std::optional<char> of_headings = delimiter_of_headings(text);
  delimiter_ = of_headings.value_or(delimiter_);
  if (delimiter_ == ' ' || !(of_headings || text.find_first_of("\"0123456789") == 0)) return;
  std::erase(text, '"');
  std::ranges::replace(text, delimiter_, ' ');
}

void LogLine::read(std::string_view as_logged, const std::vector<std::string>& hosts,
                   const LinePrefixes& prefixes) {
  ++number;
  raw = as_logged.substr(0, 4096);  // no table is that wide
  text = raw;
  erase_all(text, "\u00a0");
  remove_colours(text);
  is_tagged = has("]<std");
  remove_output_tags(text);
  remove_chatter(text, hosts);
  remove_prefixes(text);
  had_common_prefix = prefixes.remove_from(text);
  remove_delimiters();

  words.clear();
  const auto separates = [](char c) {
    return c == ' ' || c == '\t' || c == '|' || c == '*' || c == '`' || c == '\\';
  };
  for (auto at = text.cbegin(); at != text.cend();) {
    const auto begin = std::find_if_not(at, text.cend(), separates);
    at = std::find_if(begin, text.cend(), separates);
    if (begin != at) words.emplace_back(begin, at);
  }
}

std::string_view LogLine::after(std::string_view word) const {
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (words[at].substr(std::min(words[at].find_first_not_of('#'), words[at].size())) == word)
      return words[at + 1];
  }
  return "";
}

bool LogLine::begins_with_number() const { return !words.empty() && parse_number(words.front()); }

bool LogLine::all_numbers() const {
  return !words.empty() && std::ranges::all_of(words, [](std::string_view word) {
    return word == "N/A" || parse_number(word);
  });
}

bool LogLine::is_elision() const {
  return !words.empty() && words.size() <= 6 &&
         (words.front().find("...") != kNowhere || words.back() == "..." || has("…") ||
          has("snip"));
}

bool LogLine::looks_like_a_row() const {
  const auto is_figure = [](std::string_view word) {
    const bool is_address = std::ranges::count(word, '.') == 3;
    return !is_address &&
           2 * std::ranges::count_if(word, [](char c) { return kDigits.find(c) != kNowhere; }) >=
               std::ssize(word);
  };
  const auto reals = std::ranges::count_if(words, [](std::string_view word) {
    return std::ranges::count(word, '.') == 1 && parse_number(word.substr(0, word.find('.') + 2));
  });
  if (words.size() < 2) return false;
  return all_numbers() || (2 * std::ranges::count_if(words, is_figure) > std::ssize(words) &&
                           reals >= (is_figure(words.front()) ? 1 : 2));
}

bool LogLine::tells_of_a_crash() const {
  constexpr std::array kSigns{"Process received signal",
                              "Segmentation fault",
                              "Caught signal",
                              "Caught error",
                              "exited on signal",
                              "died from signal",
                              "terminated by signal",
                              "core dumped",
                              "Bus error",
                              "BAD TERMINATION",
                              "MPI_ABORT",
                              "MPI_Abort",
                              "Abort(",
                              "Fatal error in",
                              "MPI_ERRORS_ARE_FATAL",
                              "An error occurred in MPI",
                              "non-zero exit code",
                              "non-zero status",
                              "CANCELLED AT",
                              "job killed",
                              "Job step aborted",
                              "unable to launch",
                              "oom-kill",
                              "oom_kill",
                              "TERM_RUNLIMIT",
                              "Exited with exit code",
                              "lost communication",
                              "task(s) exited with",
                              "job.exception",
                              "Sending Ctrl-C",
                              "APPLICATION TERMINATED",
                              "time limit for job execution",
                              "Transport retry count exceeded",
                              "Could Not Allocate Memory",
                              "nbodymark: error: timed out"};
  const auto holds = [&](const char* part) { return raw.find(part) != kNowhere; };
  const std::string_view whole = trim(raw);
  if (holds("exited with code") && !whole.ends_with("code 0")) return true;
  return std::ranges::any_of(kSigns, holds) || (holds("srun: error") && holds(": task")) ||
         whole.starts_with("^C") || is_among(whole, "Killed Terminated Aborted") ||
         (holds(": line ") && (holds(" Killed ") || holds(" Terminated ")));
}

std::string_view flag_value(std::span<const std::string> words, std::string_view names) {
  std::string_view value;
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string_view flag = words[at];
    if (!flag.starts_with('-')) continue;
    flag.remove_prefix(flag.starts_with("--") ? 2 : 1);
    const auto equals = flag.find('=');
    if (!is_among(flag.substr(0, equals), names)) continue;
    if (equals != kNowhere) value = flag.substr(equals + 1);
    if (equals == kNowhere && at + 1 < words.size()) value = words[at + 1];
  }
  return value;
}

std::optional<std::uint64_t> whole_number(std::string_view word) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

std::optional<int> small_number(std::string_view word) {
  const auto value = whole_number(word);
  return value && *value < 1U << 30 ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

}  // namespace nbodymark
