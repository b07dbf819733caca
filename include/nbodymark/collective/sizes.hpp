#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/collective/options.hpp"

namespace nbodymark {

// Each throws a usage error for a list that is empty or too long.
std::vector<std::uint64_t> sizes_in(const SizeRange& range);
/// IMB's -msglog: "a:b" or "b" is 0 and then 2^a to 2^b.
std::vector<std::uint64_t> sizes_by_exponents(std::string_view exponents);
/// IMB's -msglen: a size a line, and # comments.
std::vector<std::uint64_t> sizes_in_file(std::string_view text, const std::string& name);

/// The elements in a block for a size in the format's meaning, rounded as that tool rounds.
std::size_t block_elements_for(std::uint64_t size, Format format, const Operation& operation,
                               const DataType& type, int ranks);

/// IMB's count of calls, before the limit on time.
std::uint64_t repetitions_for(std::uint64_t bytes, const RepetitionRule& rule);

}  // namespace nbodymark
