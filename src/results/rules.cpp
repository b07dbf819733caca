#include "nbodymark/results/rules.hpp"

#include <algorithm>
#include <cctype>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/columns.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// The first place outside double quotes where `is_there` holds of the rest of the text.
template <class Test>
std::size_t find_unquoted(std::string_view text, Test is_there) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (!is_quoted && is_there(at)) return at;
  }
  return kNowhere;
}

bool is_blank_at(std::string_view text, std::size_t at) {
  return at >= text.size() || text[at] == ' ' || text[at] == '\t';
}

std::size_t find_relation(std::string_view text) {
  return std::min(text.find_first_of("<>="), text.find("!="));
}

std::size_t find_where(std::string_view rule) {
  return find_unquoted(rule, [&](std::size_t at) {
    return is_blank_at(rule, at) && lower_case(rule.substr(at + 1, 5)) == "where" &&
           is_blank_at(rule, at + 6);
  });
}

bool is_our_column(std::string_view name) {
  return find_column(name) != nullptr || is_scaling_column(name) || lower_case(name) == "file";
}

/// K, M and G are binary, so they would make another number of a rate such as 40G.
std::optional<double> number_or_size(std::string_view text, std::string_view column) {
  if (const auto number = parse_number(text)) return number;
  const Column* ours = find_column(column);
  if (text.find_first_of("0123456789") != 0 || (ours != nullptr && ours->type == CellType::real))
    return std::nullopt;
  try {
    return static_cast<double>(parse_size(text, ""));
  } catch (const Error&) {
    return std::nullopt;
  }
}

Condition bound_of(std::string_view rule, std::string_view what) {
  if (find_relation(rule) == kNowhere) {
    throw usage_error(
        "{}: {} is not a rule like 'busbw_gbs>=100'; in a shell, quote it, because > is a "
        "redirection",
        what, quote_for_message(rule));
  }
  Condition bound(rule.substr(0, find_where(rule)), what);
  if (!bound.number || bound.value.find(',') != kNowhere)
    throw usage_error("{}: {} does not bound {} by a number", what, quote_for_message(rule),
                      quote_for_message(bound.column));
  return bound;
}

/// "bytes=1,2" is "bytes=1" and "bytes=2". Labels and paths often hold commas, so they are no
/// lists.
std::vector<Condition> listed_in(std::string_view written, std::string_view what) {
  const Condition whole(written, what);
  if (whole.value.find(',') == kNowhere || written.find('"') != kNowhere ||
      is_among(whole.column, "label file"))
    return {whole};
  std::vector<Condition> listed;
  const Column* ours = find_column(whole.column);
  if (ours == nullptr ? !whole.number : ours->type == CellType::text) listed.push_back(whole);
  for (const std::string_view item : split(whole.value, ',')) {
    const Condition& one =
        listed.emplace_back(fmt::format("{}{}{}", whole.column, whole.relation, item), what);
    if (one.value.empty() || (one.number && one.value.size() == 3 && one.value.starts_with('0') &&
                              one.value[1] != '.')) {
      throw usage_error("{}: {} is not a list such as 8,1024; write numbers without separators",
                        what, quote_for_message(whole.value));
    }
  }
  return listed;
}

}  // namespace

bool is_scaling_column(std::string_view name) {
  return is_among(lower_case(name),
                  "speedup efficiency compute_fraction comm_fraction wait_fraction");
}

Condition::Condition(std::string_view written, std::string_view what) {
  const std::size_t begin = find_relation(written);
  if (begin == kNowhere || trim(written.substr(0, begin)).empty())
    throw usage_error("{}: {} is not COL=VALUE, or a comparison such as N>=8K", what,
                      quote_for_message(written));
  column = lower_case(trim(written.substr(0, begin)));
  const std::string_view rest = written.substr(begin);
  // A label may begin with =.
  const bool is_double = rest.size() > 1 && rest[1] == '=' &&
                         (rest[0] != '=' || number_or_size(trim(rest.substr(2)), column));
  relation = rest.substr(0, is_double && rest[0] != '=' ? 2 : 1);
  value = trim(rest.substr(is_double ? 2 : 1));
  if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
    value = value.substr(1, value.size() - 2);
  // The labels 1.1 and 1.10 differ.
  const Column* ours = find_column(column);
  const bool is_text =
      ours != nullptr && ours->type == CellType::text && (relation == "=" || relation == "!=");
  if (!is_text) number = number_or_size(value, column);
  if (relation != "=" && relation != "!=" && (!number || value.find(',') != kNowhere)) {
    throw usage_error(
        "{}: {} is not a number; write it with a decimal point and no unit, as in 2.5 or 4e10. "
        "Only counts and sizes take K, M or G",
        what, quote_for_message(value));
  }
}

bool Condition::holds(double actual) const {
  if (relation == "!=" || !number) return (number == actual) != (relation == "!=");
  if (actual == *number) return relation.ends_with('=');
  return relation.starts_with(actual > *number ? '>' : '<');
}

bool Condition::holds(std::string_view cell) const {
  if (const auto actual = number ? parse_number(cell) : std::nullopt) return holds(*actual);
  if (relation != "=" && relation != "!=") return false;
  return (cell == value || lower_case(cell) == lower_case(value)) == (relation == "=");
}

bool ColumnFilter::passes(std::string_view cell) const {
  std::optional<bool> is_listed;
  for (const Condition& condition : conditions) {
    if (condition.relation == "=") {
      is_listed = is_listed.value_or(false) || condition.holds(cell);
    } else if (!condition.holds(cell)) {
      return false;
    }
  }
  return is_listed.value_or(true);
}

void add_conditions(Filter& filter, std::string_view written, std::string_view what) {
  for (std::size_t end = 0; end != kNowhere; written.remove_prefix(end == kNowhere ? 0 : end + 1)) {
    // A comma within a label, which no comparison of a column follows, needs no quotes.
    end = find_unquoted(written, [&](std::size_t at) {
      const std::string_view rest = written.substr(at + 1);
      if (written[at] != ',' || find_relation(rest) >= std::min(rest.find(','), rest.size()))
        return false;
      const Column* before = find_column(trim(written.substr(0, find_relation(written))));
      return is_our_column(trim(rest.substr(0, find_relation(rest)))) || before == nullptr ||
             before->type != CellType::text;
    });
    for (Condition& condition : listed_in(written.substr(0, end), what)) {
      auto same = std::ranges::find(filter, condition.column, &ColumnFilter::column);
      if (same == filter.end()) same = filter.insert(same, {condition.column});
      same->conditions.push_back(std::move(condition));
    }
  }
}

Rule::Rule(std::string_view written, std::string_view what)
    : text(trim(written)), bound(bound_of(text, what)) {
  if (const std::size_t where = find_where(text); where != kNowhere)
    add_conditions(scope, std::string_view(text).substr(where + 6), what);
}

Rules parse_limits(std::string_view text, const std::string& file_name) {
  Rules rules;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    line = trim(line.substr(0, find_unquoted(line, [&](std::size_t at) {
                              return line[at] == '#' && (at == 0 || is_blank_at(line, at - 1));
                            })));
    if (line.empty()) continue;
    const std::string place = fmt::format("{}:{}", file_name, number);
    const Rule& rule = rules.emplace_back(line, place);
    const Column* bounded = find_column(rule.bound.column);
    if (bounded != nullptr && bounded->type == CellType::text)
      throw usage_error("{}: {} holds text, so it cannot have a limit", place, rule.bound.column);
    Cells columns{rule.bound.column};
    for (const ColumnFilter& filter : rule.scope) columns.push_back(filter.column);
    for (const std::string& column : columns) {
      if (!is_our_column(column))
        throw usage_error("{}: no result has a column named {}", place, quote_for_message(column));
    }
  }
  if (rules.empty())
    throw usage_error("{} holds no rule, such as triad_gbs>=100 where check=memory", file_name);
  return rules;
}

Rules read_limits(const std::string& path) {
  constexpr std::size_t kLargestBytes = 1 << 20;
  return parse_limits(read_text_file(path, kLargestBytes), path);
}

}  // namespace nbodymark
