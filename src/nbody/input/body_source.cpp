#include "src/nbody/input/body_source.hpp"

#include <algorithm>
#include <bit>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/input/body_file.hpp"
#include "src/nbody/input/plummer.hpp"

namespace nbodymark {
namespace {

/// Of the numbers rather than the bytes, so that a file keeps its identity when saved another way.
std::uint64_t content_hash(const Bodies& bodies) {
  std::uint64_t hash = 0;
  for (const Body& body : bodies) {
    for (const auto bits : std::bit_cast<std::array<std::uint64_t, 7>>(body))
      hash = mix(hash, bits);
  }
  return hash;
}

void adopt_units(const std::optional<UnitSystem>& units, const std::string& file,
                 NbodyOptions& options) {
  if (!options.dt_unit.empty()) {
    const double seconds = seconds_in(options.dt_unit, "--dt");
    if (!units)
      throw usage_error(
          "--dt has a unit, but {} does not give the units of all its columns; add them, or give "
          "--dt without a unit",
          file);
    options.physics.dt *= seconds / units->time_seconds;
  }
  if (!units) return;
  options.physics.gravity = units->gravity;
  print_note(fmt::format(
      "{0} gives its units, so the run and its files are in {1}, {2} and {3}, with G = {4:.6g}; "
      "the step is {5:g} {6}",
      file, units->mass, units->length, units->velocity, units->gravity, options.physics.dt,
      units->time));
}

}  // namespace

BodySource::BodySource(std::uint64_t seed)
    : seed_(seed), identity_(fmt::format("plummer:{}", seed)) {}

BodySource::BodySource(const Communicator& world, Watchdog& watchdog, NbodyOptions& options) {
  const std::string path = options.input.value().string();
  world.agree([&] {
    if (!world.is_root()) return;
    watchdog.alone("reading " + path,
                   [&] { file_ = parse_body_file(read_text_file(path), path, options.columns); });
    if (!file_.assumption.empty()) print_note(file_.assumption);
    const auto gravity =
        options.has_gravity ? std::optional(options.physics.gravity) : std::nullopt;
    units_ = convert_to_one_system(file_.bodies, file_.units, gravity, path);
    if (!units_ && !gravity && !file_.mentioned_unit.empty()) {
      throw usage_error(
          "{} mentions the unit {} above its rows, but its columns have no units. Give them, as in "
          "--columns 'm [Msun],x [AU],...', or give --gravity if the numbers need no converting",
          path, quote_for_message(file_.mentioned_unit));
    }
    adopt_units(units_, path, options);
    identity_ = fmt::format("file:{:016x}", content_hash(file_.bodies));
    file_scale_ = SystemScale::of(file_.bodies);
  });
  std::size_t count = file_.bodies.size();
  world.broadcast(count);
  count_ = count;
  world.broadcast(identity_);
  world.broadcast(file_scale_);
  world.broadcast(options.physics);
}

void BodySource::share(const Communicator& world, bool want) {
  if (!count_) return;
  if (const auto holders = world.split(want ? 0 : -1)) holders->broadcast(file_.bodies);
}

void BodySource::require_runnable(std::size_t bodies, const Physics& physics,
                                  Precision precision) const {
  const Units units(scale(bodies), physics, precision);
  // The checksum is an energy in the user's units. This bounds it: all pairs as close as can be.
  const auto count = static_cast<double>(bodies);
  if (!std::isfinite(
          units.energy_to_users(count * count / std::max(units.physics().softening, 0x1p-60)))) {
    throw usage_error(
        "with masses of up to {:g} and --gravity {:g}, this system's energy may pass 1e308, the "
        "largest number in fp64; use larger units",
        scale(bodies).heaviest, physics.gravity);
  }
  if (!file_.bodies.empty()) require_representable(file_, physics, precision);
}

SystemScale BodySource::scale(std::size_t bodies) const {
  if (count_) return file_scale_;
  constexpr double kEdge = kPlummerRadius;
  const double mean_mass = 1 / static_cast<double>(bodies);
  return {{-kEdge, -kEdge, -kEdge},
          {kEdge, kEdge, kEdge},
          1.5 / static_cast<double>(bodies),
          mean_mass / 2};
}

Bodies BodySource::block(const Communicator& ranks, const Partition& partition) const {
  const int rank = ranks.rank();
  if (!count_) {
    return plummer_bodies(seed_, partition.bodies, partition.begin(rank),
                          partition.begin(rank + 1));
  }
  Bodies block(partition.count(rank));
  ranks.scatter<Body>(file_.bodies, block);
  return block;
}

}  // namespace nbodymark
