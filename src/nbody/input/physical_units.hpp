#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "nbodymark/nbody/body.hpp"

// The units that a file's header names, such as solar masses, AU and km/s.
namespace nbodymark {

/// The units of mass, x, y, z, vx, vy and vz, as written; empty where there is none.
using ColumnUnits = std::array<std::string, 7>;

/// Units in which a velocity is a length over a time, and the G that goes with them.
struct UnitSystem {
  std::string mass;
  std::string length;
  std::string velocity;
  std::string time;
  double time_seconds;
  double gravity;
};

/// `column` is a place in ColumnUnits.
bool is_known_unit(std::size_t column, std::string_view written);

/// The seconds in a unit such as "d" or "Myr". An unknown unit is a usage error that begins with
/// `what`.
double seconds_in(std::string_view time_unit, std::string_view what);

/// Converts the bodies to the units of the mass and of x, and to vx's unit of time. `gravity` is
/// --gravity, which must fit them. Returns nothing where the header does not give all three kinds
/// of unit, and so nothing is converted. Units that are unknown or may not fit are a usage error.
std::optional<UnitSystem> convert_to_one_system(Bodies& bodies, const ColumnUnits& units,
                                                std::optional<double> gravity,
                                                const std::string& file_name);

}  // namespace nbodymark
