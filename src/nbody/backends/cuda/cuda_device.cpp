#include "src/nbody/backends/cuda/cuda_device.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/core/stopwatch.hpp"

namespace nbodymark {
namespace {

class CudaDevice final : public Device {
 public:
  CudaDevice(gpu::Queue& queue, const ForceLaw& law, std::size_t bodies, bool in_graphs)
      : queue_(queue),
        target_{queue.stream().get(), queue.multiprocessors()},
        law_(law),
        in_graphs_(in_graphs),
        scratch_(queue.allocate(cuda_scratch_bytes(queue.multiprocessors(), law, bodies))) {}

  Buffer allocate(std::size_t bytes) override { return queue_.allocate(bytes); }
  void upload(std::byte* to, std::span<const std::byte> from) override { queue_.upload(to, from); }
  void download(std::span<std::byte> to, const std::byte* from) override {
    queue_.download(to, from);
  }
  void drain() override { queue_.wait(); }

  void add_forces(const Pairs& pairs, const Action& /*poll*/) override {
    if (pairs.rows.count == 0 || pairs.columns.count == 0) return;
    switch (law_.kernel) {
      case ForceKernel::symmetric:
        return gpu::check(
            gpu::add_symmetric_forces(target_, pairs, law_.softening_squared, scratch_.get()),
            "launching the symmetric kernel");
      case ForceKernel::direct:
        return gpu::check(gpu::add_direct_forces(target_, pairs, law_.softening_squared),
                          "launching the direct kernel");
      case ForceKernel::exact:
        return gpu::check(gpu::add_exact_forces(target_, pairs, law_.softening_squared),
                          "launching the exact kernel");
    }
  }

  PairSums pair_sums(const Pairs& pairs) override {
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
    gpu::check(gpu::apply_updates(target_, updates, law_.precision, reals), "launching an update");
  }

  void with_step(const Action& step, const std::function<void(const Action&)>& body) override {
    const Action launch = in_graphs_ ? gpu::record_graphs({&queue_, 1}, step) : step;
    // A launch into a full queue blocks where no watcher runs, and a broken transport never empties
    // it.
    constexpr int kMostStepsQueued = 32;
    unsigned queued = 0;
    body([&] {
      launch();
      if (!queue_.watchers.empty() && ++queued % kMostStepsQueued == 0) drain();
    });
    drain();
  }

  PeakProbe issue_multiply_adds(std::size_t rounds) override {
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
  gpu::Queue& queue_;
  gpu::Target target_;
  ForceLaw law_;
  bool in_graphs_;
  Buffer scratch_;
};

}  // namespace

std::unique_ptr<Device> make_cuda_device(gpu::Queue& queue, const ForceLaw& law, std::size_t bodies,
                                         bool in_graphs) {
  return std::make_unique<CudaDevice>(queue, law, bodies, in_graphs);
}

std::size_t cuda_scratch_bytes(int multiprocessors, const ForceLaw& law, std::size_t bodies) {
  return std::max({bodies * sizeof(PairSums), gpu::probe_threads(multiprocessors) * sizeof(double),
                   law.kernel == ForceKernel::symmetric
                       ? gpu::symmetric_scratch_bytes(multiprocessors, law.precision, bodies)
                       : 0});
}

}  // namespace nbodymark
