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

struct NameWithUnit {
  std::size_t field;
  std::string unit;
};

/// "vx_km_s" and "mass in kg". Unlike brackets, these marks may begin something else than a unit.
std::optional<NameWithUnit> name_with_unit(std::string_view written) {
  const std::string name = lower_case(written);
  std::size_t end = name.find(" in ");
  if (end == std::string::npos) end = name.rfind('_');
  for (; end != std::string::npos && end > 0; end = name.rfind('_', end - 1)) {
    const auto field = field_named(name.substr(0, end));
    if (!field) continue;
    const std::string_view suffix = written.substr(end + (name[end] == ' ' ? 4 : 1));
    const std::string unit = bare_name(suffix);
    const auto holds = [&](const char* part) { return unit.find(part) != std::string::npos; };
    constexpr std::array kNoUnits{"err",   "sig", "std", "min",   "max", "frac",
                                  "ratio", "dot", "acc", "force", "id"};
    // m_v is a magnitude.
    const bool is_mass_unit = is_among(unit, "kg g") ||
                              std::ranges::any_of(std::array{"sun", "sol", "earth", "jup"}, holds);
    if (std::ranges::any_of(kNoUnits, holds) || (end == 1 && *field == 0 && !is_mass_unit)) break;
    return NameWithUnit{*field, std::string(suffix)};
  }
  return std::nullopt;
}

}  // namespace

std::string unit_in_brackets(std::string_view name) {
  const std::size_t mark = name.find_first_of("([/");
  if (mark == std::string_view::npos) return "";
  std::string_view unit = trim(name.substr(mark + 1));
  if (name[mark] != '/') unit = unit.substr(0, unit.find_last_of(")]"));
  return std::string(unit);
}

BodyColumns::BodyColumns(const Cells& names) {
  const auto take = [&](std::size_t field, std::size_t column, const std::string& unit) {
    if (const auto earlier = column_of[field]) {
      fault = fmt::format("columns {} and {} both name {}; rename one", *earlier + 1, column + 1,
                          kFieldNames[field]);
    }
    column_of[field] = column;
    unit_of[field] = unit;
  };
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (const auto field = field_named(names[column]))
      take(*field, column, unit_in_brackets(names[column]));
  }
  const auto plain = column_of;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const auto named = name_with_unit(names[column]);
    if (!named || plain[named->field]) continue;
    // Beside a plain x and y, z_score is no coordinate.
    if ((named->field == kZ || named->field == kVz) && plain[named->field - 2]) continue;
    take(named->field, column, named->unit);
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
