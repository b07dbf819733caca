#include "src/nbody/input/physical_units.hpp"

#include <algorithm>
#include <numbers>
#include <span>
#include <vector>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

struct Unit {
  std::string_view name;
  double si;
  std::string_view spellings;  ///< as plain_spelling gives them
};

// G is CODATA 2018's. The masses are the nominal GM of IAU 2015 Resolution B3 over it, so that its
// uncertainty cancels in an orbit. The AU is that of IAU 2012, and the year is the Julian one.
constexpr double kGravitySi = 6.67430e-11;
constexpr double kAuMetres = 149'597'870'700;
constexpr double kParsecMetres = 648'000 / std::numbers::pi * kAuMetres;
constexpr double kYearSeconds = 365.25 * 86'400;

constexpr auto kMasses = std::to_array<Unit>({
    {"kg", 1, "kg kilogram kilograms"},
    {"g", 1e-3, "g gram grams"},
    {"Msun", 1.3271244e20 / kGravitySi,
     "msun msol msolar sun suns sol solar solmass solarmass solarmasses sunmass m☉ m⊙ modot"},
    {"Mearth", 3.986004e14 / kGravitySi, "mearth earth earthmass earthmasses m⊕"},
    {"Mjup", 1.2668653e17 / kGravitySi, "mjup mjupiter jup jupiter jupitermass jupitermasses"},
});
constexpr auto kLengths = std::to_array<Unit>({
    {"cm", 0.01, "cm"},
    {"m", 1, "m meter meters metre metres"},
    {"km", 1e3, "km kilometer kilometers kilometre kilometres"},
    {"AU", kAuMetres, "au"},
    {"pc", kParsecMetres, "pc parsec parsecs"},
    {"kpc", 1e3 * kParsecMetres, "kpc"},
    {"Mpc", 1e6 * kParsecMetres, "mpc"},
});
constexpr auto kTimes = std::to_array<Unit>({
    {"s", 1, "s sec second seconds"},
    {"h", 3600, "h hr hour hours"},
    {"day", 86'400, "d day days"},
    {"yr", kYearSeconds, "y yr yrs year years"},
    {"Myr", 1e6 * kYearSeconds, "myr"},
    {"Gyr", 1e9 * kYearSeconds, "gyr"},
});

constexpr std::size_t kMass = 0;
constexpr std::size_t kX = 1;
constexpr std::size_t kVx = 4;

/// "km s^-1" is "kms1", and "M_{\odot}" is "modot".
std::string plain_spelling(std::string_view written) {
  std::string plain = lower_case(written);
  std::erase_if(plain, [](char c) {
    return std::string_view(" _-.*^/\\$(){}[]").find(c) != std::string_view::npos;
  });
  return plain;
}

/// These say that the numbers have no physical unit, or only that they are the initial ones.
bool names_no_unit(const std::string& plain) {
  return plain.empty() ||
         is_among(plain, "0 init initial nbody nbodyunits henon code codeunits dimensionless");
}

const Unit* find_unit(std::span<const Unit> table, std::string_view plain) {
  const auto found = std::ranges::find_if(
      table, [&](const Unit& unit) { return is_among(plain, unit.spellings); });
  return found == table.end() ? nullptr : &*found;
}

/// A column's unit: a mass, a length, or a length over a time.
struct Measure {
  const Unit* unit = nullptr;
  const Unit* per = nullptr;
  bool operator==(const Measure&) const = default;
};

/// Its `unit` is null if the spelling is not known.
Measure measure_of(std::size_t column, std::string_view plain) {
  if (column < kVx)
    return {find_unit(column == kMass ? std::span<const Unit>(kMasses) : kLengths, plain)};
  for (const std::string_view power : {"1", "⁻¹"}) {
    if (plain.ends_with(power)) plain.remove_suffix(power.size());
  }
  for (std::size_t end = 1; end < plain.size(); ++end) {
    const Unit* length = find_unit(kLengths, plain.substr(0, end));
    for (const std::string_view per : {"", "p", "per"}) {
      if (length == nullptr || !plain.substr(end).starts_with(per)) continue;
      if (const Unit* time = find_unit(kTimes, plain.substr(end + per.size())))
        return {length, time};
    }
  }
  return {};
}

std::string names_of(std::span<const Unit> table) {
  std::vector<std::string> names;
  for (const Unit& unit : table) names.emplace_back(unit.name);
  return join(names, ", ");
}

using Measures = std::array<Measure, 7>;

Measures read_measures(const ColumnUnits& units, const std::string& file) {
  constexpr std::array kNames{"mass", "x", "y", "z", "vx", "vy", "vz"};
  Measures measures;
  for (std::size_t column = 0; column < units.size(); ++column) {
    const std::string plain = plain_spelling(units[column]);
    if (names_no_unit(plain)) continue;
    measures[column] = measure_of(column, plain);
    if (measures[column].unit != nullptr) continue;
    const std::string known =
        column == kMass ? names_of(kMasses)
                        : names_of(kLengths) + (column < kVx ? "" : " over " + names_of(kTimes));
    throw usage_error(
        "{}: the unit {} of {} is not one that can be converted ({}). Use one of those, or name "
        "the columns without units in --columns and give --gravity",
        file, quote_for_message(units[column]), kNames[column], known);
  }
  // An axis without a unit has that of the others, if they have only one.
  for (const std::size_t first : {kX, kVx}) {
    const std::span<Measure> axes = std::span(measures).subspan(first, 3);
    const auto given =
        std::ranges::find_if(axes, [](Measure axis) { return axis.unit != nullptr; });
    if (given == axes.end() || std::ranges::count(axes, Measure()) == 0) continue;
    if (std::ranges::count(axes, *given) + std::ranges::count(axes, Measure()) < 3) {
      throw usage_error("{}: the axes of {} are in different units, and one has none; give it one",
                        file, first == kX ? "the positions" : "the velocities");
    }
    std::ranges::fill(axes, Measure(*given));
  }
  return measures;
}

/// Without all three kinds of unit G cannot be derived, so the user must vouch for the numbers.
void require_one_system(const Measures& measures, bool has_gravity, const std::string& file) {
  const auto is_uniform = [&](std::size_t first) {
    return measures[first] == measures[first + 1] && measures[first] == measures[first + 2];
  };
  const Unit* length = measures[kX].unit;
  const Unit* travelled = measures[kVx].unit;
  const bool is_mixed = !is_uniform(kX) || !is_uniform(kVx) ||
                        (length != nullptr && travelled != nullptr && length != travelled);
  if (!is_mixed && (has_gravity || measures == Measures())) return;
  std::vector<std::string> missing;
  if (measures[kMass].unit == nullptr) missing.emplace_back("the masses");
  if (length == nullptr) missing.emplace_back("the positions");
  if (travelled == nullptr) missing.emplace_back("the velocities");
  throw usage_error(
      "{} gives no unit for {}, so {}. Give every column's unit, in the header or as in --columns "
      "'m [Msun],x [AU],...'{}",
      file, join(missing, " or "),
      is_mixed ? "its different units cannot be converted to one system" : "G cannot be derived",
      is_mixed ? "" : ", or give --gravity");
}

}  // namespace

bool is_known_unit(std::size_t column, std::string_view written) {
  return measure_of(column, plain_spelling(written)).unit != nullptr;
}

double seconds_in(std::string_view time_unit, std::string_view what) {
  if (const Unit* unit = find_unit(kTimes, lower_case(time_unit))) return unit->si;
  throw usage_error("{}: {} is not a unit of time; use one of {}", what,
                    quote_for_message(time_unit), names_of(kTimes));
}

std::optional<UnitSystem> convert_to_one_system(Bodies& bodies, const ColumnUnits& units,
                                                std::optional<double> gravity,
                                                const std::string& file_name) {
  const Measures measures = read_measures(units, file_name);
  if (std::ranges::count(measures, Measure()) > 0) {
    require_one_system(measures, gravity.has_value(), file_name);
    return std::nullopt;
  }
  const Unit& mass = *measures[kMass].unit;
  const Unit& length = *measures[kX].unit;
  const Unit& time = *measures[kVx].per;
  // The system whose unit of velocity is `travelled` over `time`.
  const auto system_with = [&](const Unit& travelled) {
    const std::string velocity = fmt::format("{}/{}", travelled.name, time.name);
    const double seconds = length.si / travelled.si * time.si;
    return UnitSystem{std::string(mass.name),
                      std::string(length.name),
                      velocity,
                      &travelled == &length ? std::string(time.name)
                                            : fmt::format("{}/({})", length.name, velocity),
                      seconds,
                      kGravitySi * mass.si * seconds * seconds / std::pow(length.si, 3)};
  };
  const auto fits = [&](const Unit& travelled) {
    constexpr double kTolerance = 0.01;  // for a constant that is rounded, or from an older table
    return !gravity || std::abs(*gravity / system_with(travelled).gravity - 1) <= kTolerance;
  };
  // Stellar dynamics keeps pc beside km/s, with G = 0.0043 and a time unit of about 1 Myr.
  const Unit& travelled = fits(length) ? length : *measures[kVx].unit;
  if (!fits(travelled)) {
    throw usage_error(
        "--gravity {:g} does not fit the units of {}: in {}, {} and {}, G is {:.6g}. Leave out "
        "--gravity, and give --dt with a unit, as in --dt 0.001yr",
        gravity.value(), file_name, mass.name, length.name, time.name, system_with(length).gravity);
  }
  for (Body& body : bodies) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Measure& speed = measures[kVx + axis];
      body.position[axis] *= measures[kX + axis].unit->si / length.si;
      body.velocity[axis] *= speed.unit->si / travelled.si * (time.si / speed.per->si);
    }
  }
  UnitSystem system = system_with(travelled);
  system.gravity = gravity.value_or(system.gravity);
  return system;
}

}  // namespace nbodymark
