#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "nbodymark/nbody/options.hpp"
#include "nbodymark/transport/transport.hpp"
#include "src/nbody/engine/device.hpp"
#include "src/nbody/engine/partition.hpp"

namespace nbodymark {

/// One rank's place in a simulation.
struct RankContext {
  Device& device;
  Transport* transport;  ///< may be null with one rank
  Partition partition;
  int rank;
  ForceKernel kernel;

  /// The rank `distance` places on, around the ring; the distance may be negative.
  [[nodiscard]] int peer(int distance) const {
    return (rank + partition.ranks + distance) % partition.ranks;
  }
};

/// Computes the forces of all ranks' bodies on this rank's.
class Exchange {
 public:
  explicit Exchange(const RankContext& context) : context_(context) {}
  virtual ~Exchange() = default;

  /// Collective. Adds to a block of accelerations, with G = 1.
  virtual void add_forces(std::byte* positions, std::byte* accelerations) = 0;

  /// The time spent starting, polling and finishing transfers so far.
  [[nodiscard]] double transfer_seconds() const { return transfer_seconds_; }

 protected:
  [[nodiscard]] const RankContext& context() const { return context_; }

  /// Adds the forces of `pairs` while the messages travel.
  void overlap(std::span<const Message> sends, std::span<const Message> receives,
               const Pairs& pairs);
  void all_gather(std::byte* positions, std::byte* all_positions);

  /// This rank's part of its pairs with the block `distance` ranks on, under the third law. Each
  /// rank meets the half of the ring ahead of it; opposite ranks meet each other, and share.
  [[nodiscard]] Pairs symmetric_pairs(const BodyRange& own, int distance,
                                      const std::byte* positions, std::byte* reactions) const;

  void update(const Update& update) const;

 private:
  template <class Transfer>
  void timed(const Transfer& transfer);

  RankContext context_;
  double transfer_seconds_ = 0;
};

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const RankContext& context);
std::unique_ptr<Exchange> make_ring(const RankContext& context);
std::unique_ptr<Exchange> make_allgather(const RankContext& context);

/// An upper bound on the device memory that the exchange takes.
double exchange_bytes(ExchangeKind kind, const Partition& partition);

}  // namespace nbodymark
