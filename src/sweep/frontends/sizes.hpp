#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// nccl-tests' -b, -e, -f and -i.
struct SizeRange {
  std::uint64_t first_bytes = 32 << 20;
  std::uint64_t last_bytes = 32 << 20;
  std::uint64_t factor = 1;
  std::uint64_t step_bytes = 1 << 20;
};

// Each throws a usage error for a list that is empty or too long.
std::vector<std::uint64_t> sizes_in(const SizeRange& range);
/// IMB's -msglog: "a:b" or "b" is 0 and then 2^a to 2^b.
std::vector<std::uint64_t> sizes_by_exponents(std::string_view exponents);
/// IMB's -msglen: a size a line, and # comments.
std::vector<std::uint64_t> sizes_in_file(std::string_view text, const std::string& name);

}  // namespace nbodymark
