#pragma once

#include <memory>
#include <vector>

#include "nbodymark/nbody/integrator.hpp"
#include "src/nbody/engine/exchange.hpp"

namespace nbodymark {

/// This rank's bodies and the accelerations that the kernel under test gives them, G included.
struct Snapshot {
  Bodies bodies;
  std::vector<Vector3> accelerations;
};

/// One rank's part of a running system, in internal units. Its methods are collective.
class Simulation {
 public:
  Simulation(const RankContext& context, ExchangeKind exchange, const Integrator& integrator,
             const Physics& physics, Bodies initial);

  [[nodiscard]] const Bodies& initial_bodies() const { return initial_; }

  /// Queues one step on the device.
  void step() { run(scheme_.step); }
  [[nodiscard]] double waited_seconds() const { return exchange_->waited_seconds(); }

  /// Evaluates the forces once more, leaving the run undisturbed.
  Snapshot snapshot();

  /// Returns an action that queues a copy of the positions and velocities, which takes no time
  /// beside a step. kept_bodies() then has them, however many steps follow.
  Device::Action prepare_to_keep_bodies();
  Bodies kept_bodies() { return download_bodies(kept_.get(), kept_velocities()); }

  /// This rank's share of the sums over all pairs, with G = 1. It does not use the exchange,
  /// because it is there to check it.
  PairSums pair_sums();

  /// The memory that a simulation takes on the device, without its exchange, and on the host while
  /// it is checked.
  static double device_bytes(const Partition& partition);
  static double host_bytes(const Partition& partition);

 private:
  void run(const std::vector<Stage>& stages);
  void upload(std::byte* block, const std::vector<double>& reals);
  std::vector<Vector3> download(const std::byte* block);
  Bodies download_bodies(const std::byte* positions, const std::byte* velocities);
  [[nodiscard]] std::byte* kept_velocities() const {
    return kept_.get() + context_.partition.vector_bytes();
  }

  RankContext context_;
  double gravity_;
  Bodies initial_;
  Buffer memory_;
  Buffer kept_ = no_buffer();
  StateBlocks state_{};
  std::byte* spare_ = nullptr;  ///< a block of positions that no step uses
  std::unique_ptr<Exchange> exchange_;
  Scheme scheme_;
};

}  // namespace nbodymark
