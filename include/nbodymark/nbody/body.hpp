#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace nbodymark {

using Vector3 = std::array<double, 3>;

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double norm(const Vector3& a) { return std::sqrt(dot(a, a)); }
inline Vector3 difference(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

struct Body {
  double mass = 0;
  Vector3 position{};
  Vector3 velocity{};

  bool operator==(const Body&) const = default;
};

using Bodies = std::vector<Body>;

struct Physics {
  double dt = 0.001;
  double softening = 0.01;
  double gravity = 1;
};

}  // namespace nbodymark
