#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/work.hpp"
#include "nbodymark/nbody/body.hpp"
#include "src/nbody/input/physical_units.hpp"

namespace nbodymark {

struct BodyFile {
  std::string name;
  Bodies bodies;
  std::vector<std::size_t> lines;  ///< by body
  std::string assumption;          ///< what was taken for granted, to tell the user; may be empty
  ColumnUnits units;               ///< as in the file; the bodies are not yet converted
  std::string mentioned_unit;      ///< in a title or comment; may be empty
  std::vector<std::string> names;  ///< by body; empty if the file has no such column
};

/// `columns` is --columns, or empty. Every failure is a usage error that names file and line.
BodyFile parse_body_file(std::string_view text, const std::string& name,
                         const std::vector<std::string>& columns);

/// "mass,x,y,z,vx,vy,vz", with the units in brackets if there are any.
std::string body_header(const std::optional<UnitSystem>& units);

/// CSV that parse_body_file reads back to the same bits.
std::string format_body_file(const Bodies& bodies, const std::optional<UnitSystem>& units = {});

/// Throws a usage error, naming file and line, for bodies whose forces this precision cannot hold.
void require_representable(const BodyFile& file, const Physics& physics, Precision precision);

}  // namespace nbodymark
