#include "src/nbody/verify/force_check.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <set>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/nbody/precision.hpp"

namespace nbodymark {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "the reference must outdo fp64");

/// A sampled body, as its owner tells the other ranks.
struct Probe {
  Vector3 position{};
  Vector3 acceleration{};
  double rank = 0;
};

struct Reference {
  std::array<long double, 3> acceleration{};
  long double magnitudes = 0;  ///< Σ‖pull‖, which bounds what cancellation can do
  long double drift = 0;       ///< rounding that does not average out
};

/// Adds structs made of one kind of real over the ranks.
template <class Real, class Struct>
void sum_members(const Communicator& ranks, std::vector<Struct>& values) {
  ranks.sum(std::span(reinterpret_cast<Real*>(values.data()),
                      values.size() * sizeof(Struct) / sizeof(Real)));
}

/// Marks all but one of the bodies of each stack: equal masses at one place, to within what
/// rounding moves them apart. They pull alike on everything, wherever they stand in the order.
std::vector<bool> find_twins(const Bodies& bodies, double roundoff) {
  constexpr double kApartRoundoffs = 1024;
  std::vector<std::size_t> order(bodies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) {  // by the bits, which order a NaN too
    const auto& [x, y, z] = bodies[index].position;
    return std::bit_cast<std::array<std::uint64_t, 4>>(std::array{bodies[index].mass, x, y, z});
  });
  std::vector<bool> twins(bodies.size());
  for (std::size_t at = 1; at < order.size(); ++at) {
    const Body& body = bodies[order[at]];
    const Body& before = bodies[order[at - 1]];
    twins[order[at]] = body.mass > 0 && body.mass == before.mass &&
                       norm(difference(body.position, before.position)) <=
                           kApartRoundoffs * roundoff * std::max(1.0, norm(body.position));
  }
  return twins;
}

/// `own` is the probe's own index among `bodies`, or lies outside them.
Reference pull_on(const Probe& probe, const Bodies& bodies, const std::vector<bool>& twins,
                  std::size_t own, const Physics& physics, double roundoff) {
  const long double softening = physics.softening;
  long double ax = 0;
  long double ay = 0;
  long double az = 0;
  double magnitudes = 0;
  double drift = 0;
  double largest_sum = norm(probe.acceleration);
  Vector3 previous{};
  for (std::size_t j = 0; j < bodies.size(); ++j) {
    if (j == own) continue;
    const long double dx = static_cast<long double>(bodies[j].position[0]) - probe.position[0];
    const long double dy = static_cast<long double>(bodies[j].position[1]) - probe.position[1];
    const long double dz = static_cast<long double>(bodies[j].position[2]) - probe.position[2];
    const long double s2 = dx * dx + dy * dy + dz * dz + softening * softening;
    const long double weight = bodies[j].mass / (s2 * std::sqrt(s2)) * physics.gravity;
    ax += weight * dx;
    ay += weight * dy;
    az += weight * dz;

    // Pulls that are nearly equal, or too small to register, round the same way time after time.
    const Vector3 pull{static_cast<double>(weight * dx), static_cast<double>(weight * dy),
                       static_cast<double>(weight * dz)};
    const double size = norm(pull);
    largest_sum =
        std::max(largest_sum, static_cast<double>(std::abs(ax) + std::abs(ay) + std::abs(az)));
    const double step = roundoff * largest_sum;
    const Vector3 change = difference(pull, previous);
    if (twins[j] || dot(change, change) <= 4 * step * step) drift += std::min(size, step);
    magnitudes += size;
    previous = pull;
  }
  return {{ax, ay, az}, magnitudes, drift};
}

ForceCheck judge(const std::vector<std::size_t>& sample, const std::vector<Probe>& probes,
                 const std::vector<Reference>& references, const Partition& partition,
                 std::uint64_t twins) {
  std::vector<double> errors;
  double error_squares = 0;
  double reference_squares = 0;
  for (std::size_t k = 0; k < sample.size(); ++k) {
    Vector3 error{};
    for (int axis = 0; axis < 3; ++axis) {
      const long double wanted = references[k].acceleration[axis];
      error[axis] = static_cast<double>(probes[k].acceleration[axis] - wanted);
      reference_squares += static_cast<double>(wanted * wanted);
    }
    errors.push_back(norm(error));
    error_squares += dot(error, error);
  }

  // 32 roundoffs cover one pull's own error; a sum's errors add like a random walk.
  const double roundoff = unit_roundoff(partition.precision);
  const double base_tolerance =
      roundoff * (32 + 2.5 * std::sqrt(static_cast<double>(partition.bodies)));
  const double negligible =
      roundoff * std::sqrt(reference_squares / static_cast<double>(sample.size()));
  ForceCheck check{.error = error_squares == 0 ? 0 : std::sqrt(error_squares / reference_squares),
                   // A stack may pull on a body that is not in the sample.
                   .relative_tolerance = base_tolerance + roundoff * static_cast<double>(twins),
                   .sampled = sample.size()};
  double worst_excess = 0;
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const auto magnitudes = static_cast<double>(references[k].magnitudes);
    const double allowed = base_tolerance * magnitudes + static_cast<double>(references[k].drift);
    if (magnitudes > 0)
      check.relative_tolerance = std::max(check.relative_tolerance, allowed / magnitudes);
    if (std::isfinite(errors[k]) && errors[k] <= allowed + negligible) continue;
    const double excess = errors[k] / (allowed + negligible);
    if (++check.misses > 1 && excess <= worst_excess) continue;
    worst_excess = excess;
    check.worst_miss = {sample[k], static_cast<int>(probes[k].rank), errors[k] / magnitudes,
                        (allowed + negligible) / magnitudes};
  }
  return check;
}

}  // namespace

std::vector<std::size_t> force_sample(const Partition& partition, std::uint64_t draw) {
  std::set<std::size_t> sample;
  std::uint64_t drawn = 0;
  const auto random_below = [&](std::size_t limit) { return mix(draw, drawn++) % limit; };
  const int occupied = static_cast<int>(std::min<std::size_t>(partition.ranks, partition.bodies));
  for (int rank = 0; rank < occupied; ++rank) {
    sample.insert({partition.begin(rank), partition.begin(rank + 1) - 1});
  }
  // Vectors, tiles and threads' shares all begin at multiples of these within a rank's block.
  for (const std::size_t edge : {16, 512, 1024, 2048, 4096}) {
    const auto rank = static_cast<int>(random_below(occupied));
    const std::size_t edges = (partition.count(rank) - 1) / edge;
    if (edges == 0) continue;
    for (const std::size_t which : {std::size_t{1}, edges, 1 + random_below(edges)}) {
      sample.insert(
          {partition.begin(rank) + which * edge - 1, partition.begin(rank) + which * edge});
    }
  }
  constexpr std::size_t kRandomBodies = 32;
  const std::size_t wanted = std::min(sample.size() + kRandomBodies, partition.bodies);
  while (sample.size() < wanted) sample.insert(random_below(partition.bodies));
  return {sample.begin(), sample.end()};
}

ForceCheck check_forces(const Communicator& ranks, const Partition& partition,
                        const Snapshot& state, const Physics& physics, std::uint64_t draw) {
  const std::vector<std::size_t> sample = force_sample(partition, draw);
  const std::size_t first = partition.begin(ranks.rank());
  std::vector<Probe> probes(sample.size());
  for (std::size_t k = 0; k < sample.size(); ++k) {
    if (const std::size_t own = sample[k] - first; own < state.bodies.size()) {
      probes[k] = {state.bodies[own].position, state.accelerations[own],
                   static_cast<double>(ranks.rank())};
    }
  }
  sum_members<double>(ranks, probes);

  const double roundoff = unit_roundoff(partition.precision);
  const std::vector<bool> twins = find_twins(state.bodies, roundoff);
  std::vector<Reference> references(sample.size());
  for (std::size_t k = 0; k < sample.size(); ++k) {
    references[k] = pull_on(probes[k], state.bodies, twins, sample[k] - first, physics, roundoff);
  }
  sum_members<long double>(ranks, references);
  return judge(sample, probes, references, partition,
               ranks.sum(static_cast<std::uint64_t>(std::ranges::count(twins, true))));
}

}  // namespace nbodymark
