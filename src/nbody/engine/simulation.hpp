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
  /// One that `takes_steps` also does what the integrator needs before its first step.
  Simulation(const RankContext& context, ExchangeKind exchange, const Integrator& integrator,
             const Physics& physics, Bodies initial, bool takes_steps = true);

  [[nodiscard]] const Bodies& initial_bodies() const { return initial_; }

  /// Queues one step on the device.
  void step() { run(scheme_.step); }
  [[nodiscard]] double transfer_seconds() const { return exchange_->transfer_seconds(); }

  /// Evaluates the forces unless the last step has done so, and leaves the run undisturbed.
  Snapshot snapshot();

  /// Makes room on the device for that many copies of the positions and velocities.
  void reserve_copies(std::size_t count);
  /// Queues a copy, which takes little time beside a step.
  void keep_copy(std::size_t number);
  /// Goes back to a copy's positions and velocities. Only bodies() and pair_sums() may follow.
  void restore_copy(std::size_t number);
  Bodies bodies();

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
  void update(std::span<const Update> updates);
  [[nodiscard]] std::byte* copied(std::size_t number, bool velocities) const {
    return copies_.get() + (2 * number + (velocities ? 1 : 0)) * context_.partition.vector_bytes();
  }

  RankContext context_;
  double gravity_;
  Bodies initial_;
  Buffer memory_;
  Buffer copies_ = no_buffer();
  StateBlocks state_{};
  std::byte* spare_ = nullptr;  ///< a block of positions that no step uses
  std::unique_ptr<Exchange> exchange_;
  Scheme scheme_;
};

}  // namespace nbodymark
