#include <algorithm>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/gpu/assignment.hpp"
#include "nbodymark/transport/cuda_mpi_transport.hpp"
#include "nbodymark/transport/nccl_transport.hpp"
#include "src/nbody/backends/cuda/cuda_device.hpp"
#include "src/nbody/backends/cuda/tilings.hpp"
#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {
namespace {

gpu::Tiling tiling_of(const Case& shape) {
  if (shape.kernel == ForceKernel::exact) return {ForceKernel::exact};
  for (const gpu::Tiling& tiling : all_tilings(shape.precision)) {
    if (name_of(tiling) == shape.variant) return tiling;
  }
  throw std::logic_error("a GPU's case has no variant");
}

/// Those that the case may still run.
std::vector<gpu::Tiling> tilings_for(const Case& shape) {
  if (shape.kernel == ForceKernel::exact || !shape.variant.empty()) return {tiling_of(shape)};
  std::vector<gpu::Tiling> tilings = all_tilings(shape.precision);
  std::erase_if(tilings, [&](const gpu::Tiling& tiling) { return !shape.admits(tiling.kernel); });
  return tilings;
}

double device_bytes(const Case& shape, const gpu::Tiling& tiling, int multiprocessors) {
  const Partition partition = shape.partition();
  return Simulation::device_bytes(partition) + exchange_bytes(shape.exchange, partition) +
         static_cast<double>(
             cuda_scratch_bytes(multiprocessors, shape.precision, tiling, partition.count(0)));
}

/// It leaves CUDA alone until asked for its skip reason, so that a run on CPUs never touches a GPU.
class GpuBackend final : public Backend {
 public:
  GpuBackend(const BackendKind& kind, const Job& job)
      : Backend(kind),
        job_(job),
        on_nccl_(kind.name == kNcclBackend.name),
        on_mpi_(kind.name == kCudaMpiBackend.name) {
    nccl_pool_.keep_buffers();  // since every step is a graph
  }

  std::string skip_reason(bool takes_part) override {
    if (!assignment_) assignment_.emplace(job_, 1);
    if (!takes_part) return "";
    std::string skip_reason = on_nccl_ ? nccl_skip_reason() : "";
    if (skip_reason.empty()) skip_reason = assignment_->skip_reason();
    if (skip_reason.empty() && on_nccl_) skip_reason = assignment_->peer_skip_reason();
    return skip_reason.empty() && on_mpi_ ? cuda_mpi_skip_reason() : skip_reason;
  }

  [[nodiscard]] std::string device_name() const override {
    return assignment_.value().gpus().empty() ? "" : own_gpu().name;
  }

  void describe(RunRecord& record) const override {
    assignment_.value().describe(job_, record);
    if (on_nccl_ && !std::exchange(is_described_, true)) describe_nccl(job_, record);
  }

  void require_device_memory(const Case& shape) const override {
    const Partition partition = shape.partition();
    double needed_bytes = HUGE_VAL;
    for (const gpu::Tiling& tiling : tilings_for(shape))
      needed_bytes = std::min(needed_bytes, device_bytes(shape, tiling, own_gpu().multiprocessors));
    const double free_bytes = assignment_.value().free_bytes();
    if (needed_bytes > free_bytes) {
      throw usage_error(
          "{} needs {} on each GPU, and {} has {} free; use fewer bodies, or more GPUs",
          shape.describe(), format_bytes(needed_bytes), own_gpu().name, format_bytes(free_bytes));
    }
    if (partition.count(0) > gpu::kMostBodies)
      throw usage_error("{}: a GPU takes at most 2^30 bodies; use fewer bodies, or more GPUs",
                        shape.describe());
  }

  [[nodiscard]] std::vector<Variant> variants(Precision precision) const override {
    std::vector<Variant> all;
    for (const gpu::Tiling& tiling : all_tilings(precision))
      all.push_back({name_of(tiling), tiling.kernel});
    return all;
  }

  std::vector<std::string> candidates(const Case& shape, const BodySource& /*source*/) override {
    if (shape.kernel == ForceKernel::exact) return {};
    const gpu::Queue& own = queue(shape.gpu_ordinal);
    const GpuTraits traits = traits_of(own);
    const auto bytes = [&](const gpu::Tiling& tiling) {
      return device_bytes(shape, tiling, traits.multiprocessors);
    };
    std::vector<gpu::Tiling> tilings = tilings_for(shape);
    const double least_bytes = bytes(std::ranges::min(tilings, {}, bytes));
    double free_bytes = std::max(own.free_bytes(), least_bytes);
    std::erase_if(tilings, [&](const gpu::Tiling& tiling) { return bytes(tiling) > free_bytes; });

    std::vector<std::string> names;
    for (const gpu::Tiling& tiling : short_list(tilings, traits, shape.partition())) {
      free_bytes -= bytes(tiling);  // they are timed side by side
      if (free_bytes >= 0) names.push_back(name_of(tiling));
    }
    return names;
  }

  void keep_busy(const Case& shape, const std::stop_token& stop) const override {
    // The thread sleeps between polls, since it may share a core with the one that times a GPU.
    static constexpr std::chrono::microseconds kNap{200};
    constexpr double kLaunchSeconds = 0.005;
    gpu::Queue own(shape.gpu_ordinal.value());
    own.watchers[this] = [] { std::this_thread::sleep_for(kNap); };
    const gpu::Target target{own.stream().get(), own.multiprocessors()};
    const Buffer counts = own.allocate(gpu::probe_threads(target.multiprocessors) * sizeof(double));
    std::size_t rounds = 1;
    do {
      const Stopwatch launch;
      gpu::check(gpu::issue_multiply_adds(target, Precision::fp32, rounds,
                                          reinterpret_cast<double*>(counts.get())),
                 "launching the load");
      own.wait();
      if (launch.seconds() < kLaunchSeconds) rounds *= 2;
    } while (!stop.stop_requested());
  }

  std::unique_ptr<Device> make_device(const Case& shape, const ForceLaw& law) override {
    const bool is_alone = shape.ranks == 1;
    return make_cuda_device(queue(shape.gpu_ordinal), law,
                            {tiling_of(shape), shape.partition().count(0), is_alone || !on_mpi_,
                             is_alone, on_nccl_ ? &nccl_pool_ : nullptr});
  }

  std::unique_ptr<Transport> make_transport(const Communicator& ranks) override {
    if (on_mpi_) return make_cuda_mpi_transport(ranks, queue());
    return std::move(make_nccl_transports(ranks, {&queue(), 1}).front());
  }

 private:
  [[nodiscard]] const gpu::GpuInfo& own_gpu() const { return assignment_.value().gpus().at(0); }
  gpu::Queue& queue(std::optional<int> chosen = {}) {
    const int ordinal = chosen ? *chosen : own_gpu().ordinal;
    return queues_.try_emplace(ordinal, ordinal).first->second;
  }

  const Job& job_;
  bool on_nccl_;
  bool on_mpi_;
  mutable bool is_described_ = false;  ///< so that a warning comes once
  std::optional<gpu::Assignment> assignment_;
  std::map<int, gpu::Queue> queues_;  ///< by ordinal
  gpu::BufferPool nccl_pool_;         ///< on the rank's own GPU
};

}  // namespace

void prepare_gpu_backends(const NbodyOptions& options) {
  const bool is_named = std::ranges::any_of(options.backends, [](const std::string& name) {
    return lower_case(trim(name)) == kCudaMpiBackend.name;
  });
  if (!options.list && (is_named || options.backends.empty())) gpu::select_before_mpi(is_named);
}

Backends gpu_backends(const Job& job) {
  Backends backends;
  for (const BackendKind& kind : {kCudaBackend, kNcclBackend, kCudaMpiBackend}) {
    backends.push_back(std::make_unique<GpuBackend>(kind, job));
  }
  return backends;
}

}  // namespace nbodymark
