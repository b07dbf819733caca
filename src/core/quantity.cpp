#include "nbodymark/core/quantity.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  text = trim(text);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most) {
  const auto value = whole_text_as<std::uint64_t>(text);
  if (!value || *value < least || *value > most) {
    throw usage_error("{}: {} is not a whole number from {} to {}", what, quote_for_message(text),
                      least, most);
  }
  return *value;
}

int parse_int(std::string_view text, std::string_view what, int least, int most) {
  return static_cast<int>(parse_count(text, what, least, most));
}

std::uint64_t parse_size(std::string_view text, std::string_view what) {
  std::string digits = lower_case(trim(text));
  int shift = 0;
  if (const auto at = digits.find_first_of("kmg"); at != std::string::npos) {
    const std::string_view unit = std::string_view(digits).substr(at + 1);
    if (unit.empty() || unit == "b" || unit == "ib") {
      shift = 10 * static_cast<int>(std::string_view("kmg").find(digits[at]) + 1);
      digits.resize(at);
    }
  }
  const double size = std::ldexp(whole_text_as<double>(digits).value_or(-1), shift);
  if (std::isnan(size) || size < 0 || (shift == 0 && size != std::floor(size))) {
    throw usage_error(
        "{}: {} is not a size; write a whole number, optionally followed by K, M or G", what,
        quote_for_message(text));
  }
  if (size > 0x1p52) throw usage_error("{}: {} is above the limit of 2^52", what, trim(text));
  return static_cast<std::uint64_t>(size);
}

double parse_non_negative(std::string_view text, std::string_view what) {
  const auto value = whole_text_as<double>(text);
  if (!value || !std::isfinite(*value) || *value < 0) {
    throw usage_error("{}: {} is not a finite number of 0 or more", what, quote_for_message(text));
  }
  return *value;
}

double parse_positive(std::string_view text, std::string_view what) {
  const auto value = whole_text_as<double>(text);
  if (!value || !std::isfinite(*value) || *value <= 0) {
    throw usage_error("{}: {} is not a finite number above 0", what, quote_for_message(text));
  }
  return *value;
}

std::string parse_path(std::string_view text, std::string_view what) {
  if (text.empty()) throw usage_error("{}: the file name is empty", what);
  return std::string(text);
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

}  // namespace nbodymark
