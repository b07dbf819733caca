#pragma once

#include <climits>
#include <cstdint>
#include <string>
#include <string_view>

namespace nbodymark {

// Each parser throws a usage error that begins with `what`.

/// A whole number in [least, most].
std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most);
int parse_int(std::string_view text, std::string_view what, int least, int most = INT_MAX);

/// A whole number with an optional binary K, M or G; "1.5K" is 1536. At most 2^52.
std::uint64_t parse_size(std::string_view text, std::string_view what);

/// A finite number that is not negative, or (parse_positive) above zero.
double parse_non_negative(std::string_view text, std::string_view what);
double parse_positive(std::string_view text, std::string_view what);

/// Rejects empty text, which is what an unset shell variable gives.
std::string parse_path(std::string_view text, std::string_view what);

/// "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace nbodymark
