#include "src/nbody/input/body_columns.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr std::array<std::string_view, BodyColumns::kFields> kFieldNames{"mass", "x",  "y", "z",
                                                                         "vx",   "vy", "vz"};
constexpr std::size_t kZ = 3;
constexpr std::size_t kVz = 6;

/// "Vel_X [km/s]" is "velx".
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name.substr(0, name.find_first_of("([/")));
  std::erase_if(bare,
                [](char c) { return std::string_view(" _-.#").find(c) != std::string::npos; });
  return bare;
}

std::optional<std::size_t> field_named(std::string_view name) {
  const std::string bare = bare_name(name);
  if (bare == "m" || bare == "mass") return 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto is_axis_with = [&](std::string_view word) {
      const std::string letter(kFieldNames[1 + axis]);
      return bare == std::string(word) + letter || bare == letter + std::string(word);
    };
    if (std::ranges::any_of(std::array{"", "r", "pos", "position"}, is_axis_with)) return 1 + axis;
    if (std::ranges::any_of(std::array{"v", "vel", "velocity"}, is_axis_with)) return 4 + axis;
  }
  return std::nullopt;
}

}  // namespace

BodyColumns::BodyColumns(const Cells& names) {
  for (std::size_t column = 0; column < names.size(); ++column) {
    const auto field = field_named(names[column]);
    if (!field) continue;
    if (const auto earlier = column_of[*field]) {
      fault = fmt::format("columns {} and {} both name {}; rename one", *earlier + 1, column + 1,
                          kFieldNames[*field]);
    }
    column_of[*field] = column;
  }
  std::vector<std::string> missing;
  for (std::size_t field = 0; field < kFields; ++field) {
    if (!column_of[field] && field != kZ && field != kVz) missing.emplace_back(kFieldNames[field]);
  }
  if (!missing.empty()) {
    fault = fmt::format(
        "no column is named {}; bodies need mass, x, y, vx and vy (z and vz may be "
        "left out)",
        join(missing, ", "));
  }
}

std::size_t BodyColumns::recognised() const {
  return std::ranges::count_if(column_of, [](const auto& column) { return column.has_value(); });
}

}  // namespace nbodymark
