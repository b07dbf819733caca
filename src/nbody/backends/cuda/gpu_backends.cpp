#include <map>
#include <optional>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/gpu/assignment.hpp"
#include "nbodymark/transport/cuda_mpi_transport.hpp"
#include "nbodymark/transport/nccl_transport.hpp"
#include "src/nbody/backends/cuda/cuda_device.hpp"
#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {
namespace {

/// It leaves CUDA alone until asked for its obstacle, so that a run on CPUs never touches a GPU.
class GpuBackend final : public Backend {
 public:
  GpuBackend(const BackendKind& kind, const Job& job)
      : Backend(kind),
        job_(job),
        on_nccl_(kind.name == kNcclBackend.name),
        on_mpi_(kind.name == kCudaMpiBackend.name) {}

  std::string obstacle(bool takes_part) override {
    if (on_nccl_ && !nccl_version()) return kNoNccl;
    if (!assignment_) assignment_.emplace(job_, 1);
    if (!takes_part) return "";
    const std::string obstacle = assignment_->obstacle();
    return obstacle.empty() && on_mpi_ ? cuda_mpi_obstacle() : obstacle;
  }

  [[nodiscard]] std::string device_name() const override {
    return assignment_.value().gpus().empty() ? "" : own_gpu().name;
  }

  void describe(RunRecord& record) const override {
    assignment_.value().describe(job_, record);
    if (on_nccl_) record.nccl_version = nccl_version();
  }

  void require_device_memory(const Case& shape) const override {
    const Partition partition = shape.partition();
    const double needed_bytes =
        Simulation::device_bytes(partition) + exchange_bytes(shape.exchange, partition) +
        static_cast<double>(cuda_scratch_bytes(
            own_gpu().multiprocessors, {shape.precision, shape.kernel}, partition.count(0)));
    const double free_bytes = assignment_.value().free_bytes();
    if (needed_bytes > free_bytes) {
      throw usage_error(
          "{} needs {} on each GPU, and {} has {} free; ask for less, or use more GPUs",
          shape.describe(), format_bytes(needed_bytes), own_gpu().name, format_bytes(free_bytes));
    }
    if (partition.count(0) > gpu::kMostBodies)
      throw usage_error("{}: a GPU takes at most 2^30 bodies", shape.describe());
  }

  std::unique_ptr<Device> make_device(const Case& shape, const ForceLaw& law) override {
    return make_cuda_device(queue(shape.gpu_ordinal), law, shape.partition().count(0),
                            !on_mpi_ || shape.ranks == 1);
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
  std::optional<gpu::Assignment> assignment_;
  std::map<int, gpu::Queue> queues_;  ///< by ordinal
};

}  // namespace

Backends gpu_backends(const Job& job) {
  Backends backends;
  for (const BackendKind& kind : {kCudaBackend, kNcclBackend, kCudaMpiBackend}) {
    backends.push_back(std::make_unique<GpuBackend>(kind, job));
  }
  return backends;
}

}  // namespace nbodymark
