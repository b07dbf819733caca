#include "src/nbody/backends/cuda/cuda_device.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "nbodymark/core/stopwatch.hpp"

namespace nbodymark {
namespace {

/// Whether the force kernel may apply the updates: see ForceWork::then.
bool can_follow(const Pairs& pairs, std::span<const Update> updates, std::size_t reals) {
  const BodyRange& rows = pairs.rows;
  return pairs.diagonal == 0 && rows.count == pairs.columns.count &&
         reals == 3 * array_stride(rows.count) && updates.size() <= gpu::kMostUpdates &&
         std::ranges::count(updates, rows.positions, &Update::out) == 0;
}

/// At small N, kernel launches are much of the cost. So a lone device holds a force evaluation
/// back until its next call, and if that is an update, one kernel does both. It holds steps back
/// too, until they fill a graph of several.
class CudaDevice final : public Device {
 public:
  CudaDevice(gpu::Queue& queue, const ForceLaw& law, const CudaSetup& setup)
      : queue_(queue),
        target_{queue.stream().get(), queue.multiprocessors()},
        law_(law),
        setup_(setup),
        scratch_(queue.allocate(cuda_scratch_bytes(queue.multiprocessors(), law.precision,
                                                   setup.tiling, setup.bodies))) {}

  Buffer allocate(std::size_t bytes) override {
    return setup_.nccl_pool != nullptr ? setup_.nccl_pool->allocate(queue_, bytes)
                                       : queue_.allocate(bytes);
  }
  void upload(std::byte* to, std::span<const std::byte> from) override {
    launch_held();
    queue_.upload(to, from);
  }
  void download(std::span<std::byte> to, const std::byte* from) override {
    launch_held();
    queue_.download(to, from);
  }
  void drain() override {
    launch_held();
    queue_.wait();
  }

  void add_forces(const Pairs& pairs, const Action& /*poll*/) override {
    launch_held();
    if (pairs.rows.count == 0 || pairs.columns.count == 0) return;
    if (law_.kernel == ForceKernel::exact) {
      return gpu::check(gpu::add_exact_forces(target_, pairs, law_.softening_squared),
                        "launching the exact kernel");
    }
    held_ = pairs;
    if (!setup_.is_alone) launch_held();
  }

  PairSums pair_sums(const Pairs& pairs) override {
    launch_held();
    if (pairs.rows.count == 0) {
      drain();
      return {};
    }
    gpu::check(gpu::sum_pairs_by_row(target_, pairs, law_.softening_squared,
                                     reinterpret_cast<PairSums*>(scratch_.get())),
               "launching the pair sums");
    std::vector<PairSums> by_row(pairs.rows.count);
    download(std::as_writable_bytes(std::span(by_row)), scratch_.get());
    long double potential = 0;
    long double virial = 0;
    for (const PairSums& row : by_row) {
      potential += row.potential;
      virial += row.virial;
    }
    return {static_cast<double>(potential), static_cast<double>(virial)};
  }

  void update(std::span<const Update> updates, std::size_t reals) override {
    if (held_ && can_follow(*held_, updates, reals)) return launch_held(updates);
    launch_held();
    gpu::check(gpu::apply_updates(target_, updates, law_.precision, reals), "launching an update");
  }

  void with_step(const Action& step, const std::function<void(const Action&)>& body) override {
    launch_held();
    Action launch = [&] {
      step();
      launch_held();
    };
    if (setup_.in_graphs) launch = record(launch);
    // A launch into a full queue blocks where no watcher runs, and a broken transport never empties
    // it.
    constexpr std::uint64_t kMostWatchedSteps = 32;
    // The watchdog sees no progress while the queue drains, so that must not take long. No GPU does
    // so many pairs in under 25 ms, which makes the wait's own cost negligible.
    constexpr std::uint64_t kMostPairsQueued = 100'000'000'000;
    std::uint64_t most_steps = 1 + kMostPairsQueued / (1 + setup_.bodies * setup_.bodies);
    if (!queue_.watchers.empty()) most_steps = std::min(most_steps, kMostWatchedSteps);
    std::uint64_t queued = 0;
    body([&] {
      launch();
      if (++queued % most_steps == 0) drain();
    });
    drain();
    one_step_ = nullptr;
  }

  PeakProbe issue_multiply_adds(std::size_t rounds) override {
    drain();
    const Stopwatch stopwatch;
    gpu::check(gpu::issue_multiply_adds(target_, law_.precision, rounds,
                                        reinterpret_cast<double*>(scratch_.get())),
               "launching the peak probe");
    drain();
    const double flops =
        static_cast<double>(rounds) * gpu::probe_flops_per_round(target_.multiprocessors);
    return {flops, flops / stopwatch.seconds()};
  }
  [[nodiscard]] double weight_flops() const override { return gpu::weight_flops(law_.precision); }

 private:
  /// Returns the action that queues one step.
  Action record(const Action& step) {
    // Beyond that size a step takes so long that the gap between two graphs is lost in it.
    constexpr std::size_t kMostBodies = 8192;
    constexpr int kStepsInGraph = 16;
    one_step_ = gpu::record_graphs({&queue_, 1}, step, gpu::Upload::now);
    if (!setup_.is_alone || setup_.bodies > kMostBodies) return one_step_;
    const Action several_steps = gpu::record_graphs(
        {&queue_, 1},
        [&] {
          for (int done = 0; done < kStepsInGraph; ++done) step();
        },
        gpu::Upload::now);
    return [this, several_steps] {
      if (++held_steps_ < kStepsInGraph) return;
      held_steps_ = 0;
      several_steps();
    };
  }

  void launch_held(std::span<const Update> then = {}) {
    for (; held_steps_ > 0; --held_steps_) one_step_();
    const std::optional<Pairs> pairs = std::exchange(held_, std::nullopt);
    if (!pairs) return;
    const gpu::ForceWork work{*pairs, law_.softening_squared, setup_.tiling, scratch_.get(), then};
    if (law_.kernel == ForceKernel::symmetric) {
      gpu::check(gpu::add_symmetric_forces(target_, work), "launching the symmetric kernel");
    } else {
      gpu::check(gpu::add_direct_forces(target_, work), "launching the direct kernel");
    }
  }

  gpu::Queue& queue_;
  gpu::Target target_;
  ForceLaw law_;
  CudaSetup setup_;
  Buffer scratch_;
  std::optional<Pairs> held_;
  Action one_step_;
  int held_steps_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_cuda_device(gpu::Queue& queue, const ForceLaw& law,
                                         const CudaSetup& setup) {
  return std::make_unique<CudaDevice>(queue, law, setup);
}

std::size_t cuda_scratch_bytes(int multiprocessors, Precision precision, const gpu::Tiling& tiling,
                               std::size_t bodies) {
  return std::max({bodies * sizeof(PairSums), gpu::probe_threads(multiprocessors) * sizeof(double),
                   tiling.scratch_bytes(precision, bodies)});
}

}  // namespace nbodymark
