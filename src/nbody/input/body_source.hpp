#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "nbodymark/nbody/options.hpp"
#include "src/nbody/engine/partition.hpp"
#include "src/nbody/input/body_file.hpp"
#include "src/nbody/input/units.hpp"

namespace nbodymark {

/// Where the initial state comes from: a seed, or a file that only the root reads.
class BodySource {
 public:
  explicit BodySource(std::uint64_t seed);
  /// Collective. Reads the options' input, and sets their G and time step from its units.
  BodySource(const Communicator& world, Watchdog& watchdog, NbodyOptions& options);

  /// Collective. Gives a file's bodies to the ranks that `want` them, so that they can be roots.
  void share(const Communicator& world, bool want);

  /// The `input` column.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  /// The units that the file's header names, if any. Only the root has them.
  [[nodiscard]] const std::optional<UnitSystem>& units() const { return units_; }
  /// The bodies' names, if the file has them. Only the root has them.
  [[nodiscard]] const std::vector<std::string>& names() const { return file_.names; }
  /// A file's number of bodies.
  [[nodiscard]] std::optional<std::size_t> fixed_count() const { return count_; }

  /// Throws a usage error, on the root at least, if the bodies cannot be run with these settings.
  void require_runnable(std::size_t bodies, const Physics& physics, Precision precision) const;

  [[nodiscard]] SystemScale scale(std::size_t bodies) const;

  /// Collective. This rank's block, in the user's units.
  [[nodiscard]] Bodies block(const Communicator& ranks, const Partition& partition) const;

 private:
  std::uint64_t seed_ = 0;
  std::string identity_;
  std::optional<std::size_t> count_;
  SystemScale file_scale_{};
  BodyFile file_;
  std::optional<UnitSystem> units_;
};

}  // namespace nbodymark
