#include "nbodymark/core/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Removes the text up to the first number, and that number, which orders by its length first.
auto take_piece(std::string_view& name) {
  const std::string_view text = name.substr(0, name.find_first_of(kDigits));
  name.remove_prefix(text.size());
  const std::string_view digits = name.substr(0, name.find_first_not_of(kDigits));
  name.remove_prefix(digits.size());
  return std::tuple(text, digits.size(), digits);
}

/// What precedes the number that may go in brackets; the whole name if none may. Older Slurms take
/// no text after a bracket, and an address is clearer whole.
std::string_view prefix_of(std::string_view name) {
  constexpr std::size_t kMostDigits = 9;
  const std::size_t size = name.find_last_not_of(kDigits) + 1;
  const bool is_plain = size > 0 && name.size() - size <= kMostDigits &&
                        name.find_first_of(".:") == std::string_view::npos;
  return is_plain ? name.substr(0, size) : name;
}

/// Appends each name of `item`, which may have several brackets, as in "r[1-2]n[01-03,07]".
void expand(const std::string& begun, std::string_view item, std::string_view what,
            std::vector<std::string>& names) {
  constexpr std::size_t kMostNames = 1 << 20;
  const std::size_t open = item.find('[');
  const std::size_t close = item.find(']');
  if (names.size() >= kMostNames)
    throw usage_error("{}: the list has over {} hosts", what, kMostNames);
  if (open == std::string_view::npos && close == open)
    return names.push_back(begun + std::string(item));
  if (close < open || close == std::string_view::npos)
    throw usage_error("{}: the brackets in {} do not match", what, quote_for_message(item));
  for (const std::string_view range : split(item.substr(open + 1, close - open - 1), ',')) {
    const std::string low(range.substr(0, range.find('-')));
    const std::string high(range.substr(low.size() == range.size() ? 0 : low.size() + 1));
    const auto is_number = [](const std::string& text) {
      return !text.empty() && text.size() < 10 &&
             text.find_first_not_of(kDigits) == std::string::npos;
    };
    if (!is_number(low) || !is_number(high) || std::stol(low) > std::stol(high))
      throw usage_error("{}: {} is not a range such as 01-16", what, quote_for_message(range));
    for (long number = std::stol(low); number <= std::stol(high); ++number) {
      expand(fmt::format("{}{}{:0{}}", begun, item.substr(0, open), number, low.size()),
             item.substr(close + 1), what, names);
    }
  }
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list, std::string_view what) {
  std::vector<std::string> names;
  std::size_t begin = 0;
  bool is_in_brackets = false;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] == '[' || list[at] == ']')) is_in_brackets = list[at] == '[';
    if (at < list.size() && (is_in_brackets || list[at] != ',')) continue;
    if (at > begin) expand("", list.substr(begin, at - begin), what, names);
    begin = at + 1;
  }
  return names;
}

std::string_view short_host_name(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_address ? name : name.substr(0, name.find('.', 1));
}

bool is_host_before(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (const auto order = take_piece(a) <=> take_piece(b); order != 0) return order < 0;
  }
  return !b.empty();
}

std::string slurm_host_list(std::vector<std::string> hosts) {
  std::ranges::sort(hosts, is_host_before);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  std::vector<std::string> items;
  for (auto first = hosts.begin(); first != hosts.end();) {
    const std::string_view prefix = prefix_of(*first);
    const auto end = std::find_if(first + 1, hosts.end(), [&](const std::string& host) {
      return prefix == *first || prefix_of(host) != prefix || host == prefix;
    });
    if (end == first + 1) {
      items.push_back(*first++);
      continue;
    }
    std::vector<std::string> ranges;
    while (first != end) {
      // Slurm pads every number of a range to the width of its first.
      const std::string low = first->substr(prefix.size());
      std::string high = low;
      for (++first; first != end; ++first) {
        const std::string next = fmt::format("{:0{}}", std::stol(high) + 1, low.size());
        if (first->substr(prefix.size()) != next) break;
        high = next;
      }
      ranges.push_back(low == high ? low : fmt::format("{}-{}", low, high));
    }
    items.push_back(fmt::format("{}[{}]", prefix, join(ranges, ",")));
  }
  return join(items, ",");
}

}  // namespace nbodymark
