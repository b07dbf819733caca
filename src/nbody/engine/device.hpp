#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "kernels/work.hpp"
#include "nbodymark/core/buffer.hpp"

namespace nbodymark {

/// What a device is set up for, for the length of one trial.
struct ForceLaw {
  Precision precision;
  ForceKernel kernel;
  double softening_squared;
};

struct PeakProbe {
  double flops;
  double flops_per_second;
};

/// Holds one rank's bodies and runs its arithmetic. Calls take effect in order, but may return
/// early. Those that return a result wait for all queued work, as drain() does.
class Device {
 public:
  using Action = std::function<void()>;

  virtual ~Device() = default;

  /// Filled with zeros.
  virtual Buffer allocate(std::size_t bytes) = 0;
  virtual void upload(std::byte* to, std::span<const std::byte> from) = 0;
  virtual void download(std::span<std::byte> to, const std::byte* from) = 0;

  /// Adds the columns' pull to the rows and, with the symmetric kernel, the reverse. Where there
  /// is a diagonal it is 0, and the rows are the first of the columns. A device that keeps the
  /// calling thread busy calls `poll` now and then.
  virtual void add_forces(const Pairs& pairs, const Action& poll) = 0;
  virtual PairSums pair_sums(const Pairs& pairs) = 0;

  /// Applies the updates in order, each to `reals` elements.
  virtual void update(std::span<const Update> updates, std::size_t reals) = 0;

  /// Calls `body` with the device's quickest way to repeat `step`, which always makes the same
  /// calls.
  virtual void with_step(const Action& step, const std::function<void(const Action&)>& body) = 0;
  virtual void drain() = 0;

  /// Fills the whole device with independent multiply-adds for `rounds` of some microseconds each,
  /// and waits for them.
  virtual PeakProbe issue_multiply_adds(std::size_t rounds) = 0;
  /// The flops that its force kernel takes from r² to r⁻³, less those that its form saves on the
  /// pulls.
  [[nodiscard]] virtual double weight_flops() const = 0;
};

}  // namespace nbodymark
