// Properties runtime power_sys
// Application System Proc Input Freq Actual Predict Error Actual Predict Error
// Some Solver 1.0 Some Machine 64 mesh size=50.0, steps=10.0 1.301 20.5 22 7.32% 120 118.8 -1%

#include "src/results/import/mummi.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

using Words = std::span<const std::string>;
using Fields = std::vector<std::pair<std::string, std::string>>;  // names and cells

constexpr std::array kHeadings{"application", "system", "proc", "input", "freq", "actual"};

/// A copied page may have only blanks between its cells, so a row is read by its words.
Cells words_of(std::string_view line, bool commas_divide) {
  std::string text(line);
  for (auto at = text.find("\u00a0"); at != std::string::npos; at = text.find("\u00a0", at))
    text.replace(at, 2, "  ");
  const std::string_view dividers = commas_divide ? "\t;|\"%," : "\t;|\"%";
  std::ranges::replace_if(
      text, [&](char c) { return dividers.find(c) != std::string_view::npos; }, ' ');
  Cells words;
  for (std::string_view word : split(text, ' ')) {
    if (word.ends_with(',')) word.remove_suffix(1);
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

bool is_number(const std::string& word) { return parse_number(word).has_value(); }
bool is_setting(const std::string& word) { return word.find('=') != std::string::npos; }

std::string cell_for(const std::string& word) {
  return is_number(word) ? number_cell(parse_number(word)) : word;
}

/// "batch size=50.0, epochs=4.0" gives batch_size and epochs. Other text is the column `input`.
bool add_inputs(Words words, Fields& fields) {
  if (std::ranges::none_of(words, is_setting)) {
    fields.emplace_back("input", cell_for(join({words.begin(), words.end()}, " ")));
    return true;
  }
  std::string name;
  for (const std::string& word : words) {
    const auto equals = word.find('=');
    name += (name.empty() ? "" : "_") + lower_case(word.substr(0, equals));
    if (equals == std::string::npos) continue;
    fields.emplace_back(std::exchange(name, ""), cell_for(word.substr(equals + 1)));
  }
  return name.empty();
}

bool is_count(const std::string& word) {
  const double value = parse_number(word).value_or(0);
  return value >= 1 && value == std::floor(value);
}

/// Proc's place among the row's words, if the row has cells and so need not be guessed at.
std::optional<std::size_t> proc_by_cells(std::string_view heading, std::string_view row) {
  const auto divider = heading.find_first_of("\t;,");
  Cells names;
  Cells cells;
  if (divider == std::string_view::npos) return std::nullopt;
  const char mark = heading[divider];
  if (!take_record(heading, mark, names) || !take_record(row, mark, cells)) return std::nullopt;
  const std::size_t column = std::ranges::find(names, "proc", lower_case) - names.begin();
  if (column >= cells.size() || cells.size() != names.size()) return std::nullopt;
  cells.resize(column);
  return words_of(join(cells, " "), mark == ',').size();
}

/// The last count before the input, which has a word at least.
std::size_t guess_proc(Words named) {
  std::size_t end = std::min<std::size_t>(std::ranges::find_if(named, is_setting) - named.begin(),
                                          named.size() - 1);
  while (end > 1 && !is_count(named[end - 1])) --end;
  return end - 1;
}

/// Read from the right, as the names on the left have any number of words. The properties only.
std::optional<Fields> properties_of(Words words, std::size_t value_count,
                                    std::optional<std::size_t> known_proc) {
  if (words.size() < value_count + 4 ||
      !std::ranges::all_of(words.last(value_count + 1), is_number))
    return std::nullopt;
  const Words named = words.first(words.size() - value_count - 1);
  const std::size_t proc = known_proc ? *known_proc : guess_proc(named);
  if (proc == 0 || proc >= named.size() || !is_count(named[proc])) return std::nullopt;
  // Blanks do not tell where the application ends and the system begins.
  Fields fields{
      {"application", join({named.begin(), named.begin() + std::ssize(named.first(proc))}, " ")},
      {"proc", cell_for(named[proc])}};
  if (!add_inputs(named.subspan(proc + 1), fields)) return std::nullopt;
  fields.emplace_back("freq", cell_for(words[named.size()]));
  return fields;
}

void add_once(Cells& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

bool is_heading(std::string_view line) {
  const Cells words = words_of(line.substr(0, 200), true);
  return words.size() >= kHeadings.size() &&
         std::ranges::equal(Words(words).first(kHeadings.size()), kHeadings, {}, lower_case);
}

bool has_heading(std::string_view text) {
  constexpr int kMostLinesAbove = 200;
  for (int line = 0; line < kMostLinesAbove && !text.empty(); ++line) {
    if (is_heading(take_line(text))) return true;
  }
  return false;
}

}  // namespace

bool read_mummi_page(std::string_view text, const std::string& path, Results& results) {
  if (!has_heading(text)) return false;
  ResultFile& file = results.begin_file(path, ResultKind::other);
  Cells announced;
  Cells metrics;
  std::string_view heading;
  std::set<char> decimal_marks;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const Cells names = words_of(lower_case(line), true);
    if (!names.empty() && names.front() == "properties") {
      announced.assign(names.begin() + 1, names.end());
      continue;
    }
    if (is_heading(line)) {
      metrics = announced;
      heading = line;
      if (names.size() == kHeadings.size() - 1 + 3 * metrics.size()) continue;
      throw usage_error(
          "{}:{}: MuMMI's table needs the line above that begins with Properties, and Actual, "
          "Predict and Error for each metric named there",
          path, number);
    }
    const Cells words = words_of(line, heading.find(',') != std::string_view::npos);
    const std::size_t value_count = 3 * metrics.size();
    auto fields = metrics.empty() ? std::nullopt
                                  : properties_of(words, value_count, proc_by_cells(heading, line));
    if (!fields) {
      // The page's other lines have few numbers.
      if (metrics.empty() ||
          (std::ranges::count_if(words, is_number) < 4 && std::ranges::none_of(words, is_setting)))
        continue;
      throw usage_error(
          "{}:{}: a row of MuMMI's table needs an application, Proc, Input, Freq and then {} "
          "numbers",
          path, number, value_count);
    }
    for (const auto& [name, cell] : *fields) add_once(file.mummi_properties, name);
    for (const std::string& word : Words(words).last(value_count + 1)) {
      if (const auto at = word.find_first_of(".,"); at != std::string::npos)
        decimal_marks.insert(word[at]);
    }
    if (decimal_marks.size() > 1)
      throw usage_error(
          "{}:{}: the numbers mix points and commas; save them with one decimal mark "
          "and no thousands separator",
          path, number);
    for (std::size_t at = 0; at < metrics.size(); ++at) {
      const Words triple = Words(words).last(value_count - 3 * at);
      fields->emplace_back(metrics[at], cell_for(triple[0]));
      fields->emplace_back("mummi_" + metrics[at], cell_for(triple[1]));
      add_once(file.mummi_metrics, metrics[at]);
    }
    results.append(*fields, number);
  }
  if (file.empty()) throw usage_error("{}: MuMMI's table has no rows", path);
  return true;
}

}  // namespace nbodymark
