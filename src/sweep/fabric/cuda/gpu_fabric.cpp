#include <algorithm>

#include "nbodymark/gpu/assignment.hpp"
#include "nbodymark/transport/cuda_mpi_transport.hpp"
#include "nbodymark/transport/nccl_transport.hpp"
#include "src/sweep/benchmarks/mpi_rank.hpp"
#include "src/sweep/fabric/cuda/pattern_kernels.hpp"
#include "src/sweep/fabric/fabric.hpp"

namespace nbodymark {
namespace {

class GpuMemory final : public Memory {
 public:
  GpuMemory(gpu::Queue& queue, bool calls_are_queued)
      : queue_(queue),
        calls_are_queued_(calls_are_queued),
        counter_(queue.allocate(sizeof(unsigned long long))) {}

  Buffer allocate(std::size_t bytes) override { return queue_.allocate(bytes); }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    queue_.activate();
    gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, queue_.stream().get()),
               "cudaMemcpyAsync");
    if (!calls_are_queued_) queue_.wait();
  }

  void fill(const Segment& segment, bool as_poison) override {
    queue_.activate();
    gpu::check(gpu::fill_segment(queue_.stream().get(), segment, as_poison), "launching a fill");
    queue_.wait();
  }

  std::uint64_t count_wrong(const Segment& segment) override {
    std::array<unsigned long long, 1> wrong{};
    queue_.upload(counter_.get(), std::as_bytes(std::span(wrong)));
    gpu::check(gpu::count_wrong_in(queue_.stream().get(), segment,
                                   reinterpret_cast<unsigned long long*>(counter_.get())),
               "launching a check");
    queue_.download(std::as_writable_bytes(std::span(wrong)), counter_.get());
    return wrong[0];
  }

 private:
  gpu::Queue& queue_;
  bool calls_are_queued_;
  Buffer counter_;
};

class GpuFabric final : public Fabric {
 public:
  GpuFabric(const Communicator& processes, const gpu::Assignment& assignment, bool on_nccl)
      : on_nccl_(on_nccl), mpi_(processes) {
    for (const gpu::GpuInfo& gpu : assignment.gpus()) queues_.emplace_back(gpu.ordinal);
    for (gpu::Queue& queue : queues_) memories_.emplace_back(queue, on_nccl);
    if (on_nccl) transports_ = make_nccl_transports(processes, queues_);
  }

  [[nodiscard]] FabricRules rules() const override { return on_nccl_ ? kNcclRules : kMpiRules; }
  Memory& memory(int local_rank) override { return memories_.at(local_rank); }

  void select(const Benchmark& benchmark) override {
    benchmark_ = &benchmark;
    for (const auto& transport : transports_) transport->select(benchmark.operation());
  }

  void run(std::span<const Call> calls) override {
    // Fills and checks wait for the GPU themselves, so MPI's timed calls need not.
    if (!on_nccl_) return mpi_.run(*benchmark_, calls.front());
    if (calls.size() == 1) return transports_.front()->run(calls.front());
    run_as_nccl_group([this, &calls] {
      for (std::size_t local = 0; local < calls.size(); ++local)
        transports_[local]->run(calls[local]);
    });
  }

  void wait() override {
    if (on_nccl_) gpu::wait_for_all(queues_);
  }

  Action record(const Action& calls) override { return gpu::record_graphs(queues_, calls); }

 private:
  bool on_nccl_;
  MpiRank mpi_;
  const Benchmark* benchmark_ = nullptr;
  std::vector<gpu::Queue> queues_;
  std::vector<GpuMemory> memories_;
  std::vector<std::unique_ptr<NcclTransport>> transports_;
};

class GpuFabricKind final : public FabricKind {
 public:
  GpuFabricKind(const Job& job, std::string_view transport, int gpus)
      : job_(job), on_nccl_(transport == "nccl"), assignment_(job, gpus) {
    job.world.agree([&] {
      std::string obstacle = on_nccl_ && !nccl_version() ? kNoNccl : assignment_.obstacle();
      if (obstacle.empty() && !on_nccl_) obstacle = cuda_mpi_obstacle();
      if (!obstacle.empty()) throw run_error("transport {} cannot run: {}", transport, obstacle);
    });
    major_version_ = job.world.min(
        std::ranges::min(assignment_.gpus(), {}, &gpu::GpuInfo::major_version).major_version);
  }

  [[nodiscard]] std::string lacks(const Benchmark& benchmark, const Call& call,
                                  int ranks) const override {
    return on_nccl_ ? nccl_lacks(benchmark.operation(), call, ranks, major_version_)
                    : mpi_lacks(benchmark, call, ranks);
  }

  [[nodiscard]] double available_bytes() const override {
    constexpr double kLibraryBytes = 0x1p30;  // for NCCL's or MPI's own buffers
    return std::max(0.0, assignment_.free_bytes() - kLibraryBytes);
  }

  [[nodiscard]] std::string describe_device(int local_rank) const override {
    const gpu::GpuInfo& gpu = assignment_.gpus().at(local_rank);
    return fmt::format("device {:2} [{}] {}", gpu.ordinal, gpu.bus_id, gpu.name);
  }

  void describe(RunRecord& record) const override {
    assignment_.describe(job_, record);
    if (on_nccl_) record.nccl_version = nccl_version();
  }

  std::unique_ptr<Fabric> connect(const Communicator& processes) override {
    return std::make_unique<GpuFabric>(processes, assignment_, on_nccl_);
  }

 private:
  const Job& job_;
  bool on_nccl_;
  gpu::Assignment assignment_;
  int major_version_ = 0;
};

}  // namespace

std::unique_ptr<FabricKind> gpu_fabric_kind(const Job& job, std::string_view transport, int gpus) {
  return std::make_unique<GpuFabricKind>(job, transport, gpus);
}

}  // namespace nbodymark
