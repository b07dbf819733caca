#include <algorithm>
#include <utility>

#include "nbodymark/nbody/precision.hpp"
#include "src/nbody/input/body_file.hpp"
#include "src/nbody/input/units.hpp"

namespace nbodymark {
namespace {

/// In internal units, where the system's size and its heaviest mass are near 1.
struct Limits {
  double nearest;       ///< closer than this, r⁻³ (fp32) or AVX2's estimate of 1/r (fp64) overflows
  double lightest;      ///< a lighter body's pull underflows
  double longest_step;  ///< further away, r⁻³ underflows
};

constexpr Limits limits_of(Precision precision) {
  return precision == Precision::fp64 ? Limits{0x1p-60, 0x1p-400, 0x1p50}
                                      : Limits{0x1p-40, 0x1p-110, 0x1p30};
}

std::string_view remedy(Precision precision) {
  return precision == Precision::fp32 ? "use --precision fp64" : "check the units";
}

void require_apart(const BodyFile& file, const Units& units, Precision precision) {
  const double cell_width = limits_of(precision).nearest;
  std::vector<std::pair<Vector3, std::size_t>> cells;
  cells.reserve(file.bodies.size());
  for (const Body& body : file.bodies) {
    Vector3 cell = units.to_internal(body).position;
    for (double& component : cell) component = std::round(component / cell_width);
    cells.emplace_back(cell, cells.size());
  }
  std::ranges::sort(cells);

  const double softening = units.physics().softening;
  for (std::size_t at = 1; at < cells.size(); ++at) {
    if (cells[at].first != cells[at - 1].first) continue;
    const std::size_t earlier = cells[at - 1].second;
    const std::size_t later = cells[at].second;
    Vector3 gap = difference(file.bodies[earlier].position, file.bodies[later].position);
    for (double& component : gap) component = units.length_to_internal(component);
    // Well inside the softening length, two bodies hardly pull on each other.
    if (softening >= cell_width && norm(gap) <= softening / 16) continue;
    if (gap == Vector3{}) {
      throw usage_error(
          "{}:{}: this body is at the same place as the one on line {}, so the force "
          "between them is infinite; move one, or give a larger --softening",
          file.name, file.lines[later], file.lines[earlier]);
    }
    throw usage_error(
        "{}:{}: {} cannot tell this body's place from that of the one on line {} in a "
        "system this large; {}, or give a larger --softening",
        file.name, file.lines[later], row_of(kPrecisions, precision).name, file.lines[earlier],
        remedy(precision));
  }
}

/// Rounding to fp32 must not change any pair's softened distance by more than a hundredth.
void require_distances_kept(const BodyFile& file, const Units& units) {
  constexpr double kMostChange = 0.01;
  struct Place {
    double along;  ///< a direction that no lattice follows, so that neighbours sort close together
    Vector3 exact;
    Vector3 shift;
    std::size_t body;
  };
  std::vector<Place> places;
  places.reserve(file.bodies.size());
  for (const Body& body : file.bodies) {
    const Vector3 exact = units.unrounded_position(body);
    places.push_back({dot(exact, {0.7313, 0.5477, 0.4065}), exact,
                      difference(units.to_internal(body).position, exact), places.size()});
  }
  std::ranges::sort(places, {}, &Place::along);

  constexpr std::ptrdiff_t kMostNeighbours = 256;  // on each side, which bounds the time
  const double softening = units.physics().softening;
  for (auto own = places.begin(); own != places.end(); ++own) {
    const double reach = 2 * norm(own->shift) / kMostChange;
    if (reach <= softening) continue;
    const auto end = own + std::min(kMostNeighbours, places.end() - own);
    auto other = std::ranges::lower_bound(own - std::min(kMostNeighbours, own - places.begin()),
                                          own, own->along - reach, {}, &Place::along);
    for (; other != end && other->along <= own->along + reach; ++other) {
      const double change = norm(difference(own->shift, other->shift));
      if (change <=
              kMostChange * std::hypot(norm(difference(own->exact, other->exact)), softening) ||
          file.bodies[own->body].mass + file.bodies[other->body].mass == 0)
        continue;
      const auto [earlier, later] = std::minmax(file.lines[own->body], file.lines[other->body]);
      throw usage_error(
          "{}:{}: fp32 cannot hold the distance between this body and the one on line {} in a "
          "system this large; use --precision fp64, or give a larger --softening",
          file.name, later, earlier);
    }
  }
}

}  // namespace

void require_representable(const BodyFile& file, const Physics& physics, Precision precision) {
  const Units units(SystemScale::of(file.bodies), physics, precision);
  const Limits limits = limits_of(precision);
  for (std::size_t index = 0; index < file.bodies.size(); ++index) {
    const Body body = units.to_internal(file.bodies[index]);
    const auto refuse = [&](std::string_view what) {
      throw usage_error("{}:{}: this body is too {} for {}; {}", file.name, file.lines[index], what,
                        row_of(kPrecisions, precision).name, remedy(precision));
    };
    if (file.bodies[index].mass > 0 && body.mass < limits.lightest) {
      refuse("light relative to the heaviest body");
    }
    if (norm(body.velocity) * std::max(std::abs(units.physics().dt), 0x1p-20) >
        limits.longest_step) {
      refuse("fast relative to the system's size and mass");
    }
  }
  require_apart(file, units, precision);
  if (precision == Precision::fp32) require_distances_kept(file, units);
}

}  // namespace nbodymark
