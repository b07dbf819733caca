// The sampling follows Aarseth, Hénon and Wielen (1974).

#include "src/nbody/input/plummer.hpp"

#include <algorithm>
#include <numbers>

#include "nbodymark/core/hash.hpp"

namespace nbodymark {
namespace {

constexpr double kScaleRadius = 3 * std::numbers::pi / 16;

class Deviates {
 public:
  explicit Deviates(std::uint64_t stream) : stream_(stream) {}
  /// In [0, 1).
  double uniform() { return static_cast<double>(mix(stream_, drawn_++) >> 11) * 0x1p-53; }

 private:
  std::uint64_t stream_;
  std::uint64_t drawn_ = 0;
};

Vector3 random_direction_of(double length, Deviates& random) {
  while (true) {
    Vector3 point;
    for (double& component : point) component = 2 * random.uniform() - 1;
    const double radius = norm(point);
    if (radius > 1 || radius == 0) continue;
    for (double& component : point) component *= length / radius;
    return point;
  }
}

double draw_radius(Deviates& random) {
  while (true) {
    // The largest of three is distributed as the cube root of the enclosed mass.
    const double root = std::max({random.uniform(), random.uniform(), random.uniform()});
    const double radius = kScaleRadius * root / std::sqrt(1 - root * root);
    if (radius < kPlummerRadius) return radius;
  }
}

/// Speed over escape speed, whose density q² (1 − q²)^(7/2) stays under 0.1.
double draw_speed_fraction(Deviates& random) {
  while (true) {
    const double q = random.uniform();
    const double rest = 1 - q * q;
    if (0.1 * random.uniform() < q * q * rest * rest * rest * std::sqrt(rest)) return q;
  }
}

/// Neighbours weigh (1 + d)/N and (1 − d)/N: unequal, yet the total is 1 without a global sum.
double mass_of(std::uint64_t seed, std::size_t total, std::size_t index) {
  const std::size_t partner = index ^ 1U;
  const double spread = partner < total ? 0.1 + 0.4 * Deviates(mix(~seed, index / 2)).uniform() : 0;
  return (index < partner ? 1 + spread : 1 - spread) / static_cast<double>(total);
}

}  // namespace

Bodies plummer_bodies(std::uint64_t seed, std::size_t total, std::size_t begin, std::size_t end) {
  Bodies bodies;
  bodies.reserve(end - begin);
  for (std::size_t index = begin; index < end; ++index) {
    Deviates random(mix(seed, index));
    const double radius = draw_radius(random);
    const double escape_speed =
        std::sqrt(2 / std::sqrt(radius * radius + kScaleRadius * kScaleRadius));
    const double speed = escape_speed * draw_speed_fraction(random);
    bodies.push_back({.mass = mass_of(seed, total, index),
                      .position = random_direction_of(radius, random),
                      .velocity = random_direction_of(speed, random)});
  }
  return bodies;
}

}  // namespace nbodymark
