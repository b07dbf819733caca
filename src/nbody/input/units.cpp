#include "src/nbody/input/units.hpp"

#include <algorithm>

#include "nbodymark/nbody/precision.hpp"

namespace nbodymark {
namespace {

int exponent_above(double value) { return value > 0 ? std::ilogb(value) + 1 : 0; }

}  // namespace

SystemScale SystemScale::of(const Bodies& bodies) {
  SystemScale scale{bodies.at(0).position, bodies.at(0).position, 0, bodies.at(0).mass};
  for (const Body& body : bodies) {
    scale.heaviest = std::max(scale.heaviest, body.mass);
    scale.lightest = std::min(scale.lightest, body.mass);
    for (int axis = 0; axis < 3; ++axis) {
      scale.low[axis] = std::min(scale.low[axis], body.position[axis]);
      scale.high[axis] = std::max(scale.high[axis], body.position[axis]);
    }
  }
  return scale;
}

Units::Units(const SystemScale& scale, const Physics& users, Precision precision)
    : precision_(precision), mass_exponent_(exponent_above(scale.heaviest)) {
  double half_width = 0;
  for (int axis = 0; axis < 3; ++axis) {
    half_width = std::max(half_width, scale.high[axis] / 2 - scale.low[axis] / 2);
  }
  for (int axis = 0; axis < 3 && precision == Precision::fp32; ++axis) {
    const double middle = scale.low[axis] / 2 + scale.high[axis] / 2;
    if (std::abs(middle) > 2 * half_width) origin_[axis] = middle;
  }
  length_exponent_ = exponent_above(std::max(half_width, users.softening));
  time_exponent_ = (3 * length_exponent_ - mass_exponent_ - exponent_above(users.gravity)) / 2;
  physics_ = {.dt = std::ldexp(users.dt, -time_exponent_),
              .softening = length_to_internal(users.softening),
              .gravity = std::ldexp(users.gravity,
                                    mass_exponent_ + 2 * time_exponent_ - 3 * length_exponent_)};

  // One step of the longest dt must not throw a body to where r⁻³ underflows.
  const bool wide = precision == Precision::fp64;
  const double step = std::abs(physics_.dt);
  if (step > (wide ? 0x1p24 : 0x1p16) || step < (wide ? 0x1p-900 : 0x1p-100)) {
    throw usage_error(
        "--dt {:g} is {:.1e} of this system's free-fall time, which {} cannot follow; check that "
        "--dt and --gravity are in the bodies' units",
        users.dt, step, row_of(kPrecisions, precision).name);
  }
}

Body Units::to_internal(const Body& body) const {
  Body internal{.mass = rounded_to(precision_, std::ldexp(body.mass, -mass_exponent_))};
  const Vector3 position = unrounded_position(body);
  for (int axis = 0; axis < 3; ++axis) {
    internal.position[axis] = rounded_to(precision_, position[axis]);
    internal.velocity[axis] =
        rounded_to(precision_, std::ldexp(body.velocity[axis], time_exponent_ - length_exponent_));
  }
  return internal;
}

Vector3 Units::unrounded_position(const Body& body) const {
  Vector3 position = difference(body.position, origin_);
  for (double& component : position) component = length_to_internal(component);
  return position;
}

Body Units::to_users(const Body& body) const {
  Body users{.mass = std::ldexp(body.mass, mass_exponent_)};
  for (int axis = 0; axis < 3; ++axis) {
    users.position[axis] = std::ldexp(body.position[axis], length_exponent_) + origin_[axis];
    users.velocity[axis] = std::ldexp(body.velocity[axis], length_exponent_ - time_exponent_);
  }
  return users;
}

double Units::energy_to_users(double energy) const {
  return std::ldexp(energy, mass_exponent_ + 2 * (length_exponent_ - time_exponent_));
}

double Units::length_to_internal(double length) const {
  return std::ldexp(length, -length_exponent_);
}

}  // namespace nbodymark
