#include "nbodymark/core/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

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

}  // namespace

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
