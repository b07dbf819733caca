#include "src/sweep/frontends/sizes.hpp"

#include <algorithm>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kMostSizes = 100'000;

}  // namespace

std::vector<std::uint64_t> sizes_in(const SizeRange& range) {
  if (range.first_bytes > range.last_bytes) {
    throw usage_error("the first size, -b {}, is above the last, -e {}", range.first_bytes,
                      range.last_bytes);
  }
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = range.first_bytes; size <= range.last_bytes;) {
    sizes.push_back(size);
    if (sizes.size() > kMostSizes) {
      throw usage_error("-b, -e and -i give over {} sizes; use a larger step, or -f 2", kMostSizes);
    }
    if (range.factor > 1 && size > range.last_bytes / range.factor) break;
    size = range.factor > 1 ? std::max<std::uint64_t>(size * range.factor, 1)
                            : size + range.step_bytes;
  }
  return sizes;
}

std::vector<std::uint64_t> sizes_by_exponents(std::string_view exponents) {
  const auto colon = exponents.find(':');
  const std::uint64_t last = parse_count(exponents.substr(colon + 1), "-msglog", 0, 52);
  const std::uint64_t first = colon == std::string_view::npos
                                  ? 0
                                  : parse_count(exponents.substr(0, colon), "-msglog", 0, last);
  std::vector<std::uint64_t> sizes{0};
  for (std::uint64_t exponent = first; exponent <= last; ++exponent)
    sizes.push_back(std::uint64_t{1} << exponent);
  return sizes;
}

std::vector<std::uint64_t> sizes_in_file(std::string_view text, const std::string& name) {
  std::vector<std::uint64_t> sizes;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::string where = fmt::format("{}:{}", name, number);
    // 1.000 is one byte to a parser and a thousand to its author.
    if (line.find('.') != std::string_view::npos &&
        line.find_first_not_of("0123456789.") == std::string_view::npos) {
      throw usage_error("{}: the size {} is ambiguous; write it without a point", where,
                        quote_for_message(line));
    }
    sizes.push_back(parse_size(line, where));
    if (sizes.size() > kMostSizes)
      throw usage_error("{}: the file has over {} sizes; list fewer", where, kMostSizes);
  }
  if (sizes.empty()) throw usage_error("{} holds no sizes; write one on each line", name);
  return sizes;
}

}  // namespace nbodymark
