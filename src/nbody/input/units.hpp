#pragma once

#include "kernels/work.hpp"
#include "nbodymark/nbody/body.hpp"

namespace nbodymark {

/// The box around a system, and the range of its masses.
struct SystemScale {
  Vector3 low;
  Vector3 high;
  double heaviest;
  double lightest;

  static SystemScale of(const Bodies& bodies);
};

/// The units that the kernels work in: size, heaviest mass and G are all near 1, so that SI values
/// fit fp32. They are powers of two of the user's, so converting rounds nothing.
class Units {
 public:
  /// Throws a usage error if the time step is out of the precision's range in these units.
  Units(const SystemScale& scale, const Physics& users, Precision precision);

  [[nodiscard]] const Physics& physics() const { return physics_; }

  /// Rounded to the precision.
  [[nodiscard]] Body to_internal(const Body& body) const;
  [[nodiscard]] Vector3 unrounded_position(const Body& body) const;
  [[nodiscard]] Body to_users(const Body& body) const;
  [[nodiscard]] double energy_to_users(double energy) const;
  [[nodiscard]] double length_to_internal(double length) const;

 private:
  Precision precision_;
  Vector3 origin_{};  ///< moved only in fp32, for a system that lies far from it
  int length_exponent_;
  int mass_exponent_;
  int time_exponent_;
  Physics physics_;
};

}  // namespace nbodymark
