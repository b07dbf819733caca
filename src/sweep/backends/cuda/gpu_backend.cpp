#include <algorithm>
#include <atomic>
#include <deque>

#include "nbodymark/gpu/assignment.hpp"
#include "nbodymark/gpu/buffer_pool.hpp"
#include "nbodymark/transport/cuda_mpi_transport.hpp"
#include "nbodymark/transport/nccl_transport.hpp"
#include "src/sweep/backends/backend.hpp"
#include "src/sweep/backends/cuda/pattern_kernels.hpp"
#include "src/sweep/timing/series.hpp"

namespace nbodymark {
namespace {

class GpuMemory final : public Memory {
 public:
  /// Only NCCL, whose calls are on the queue, has a pool.
  GpuMemory(gpu::Queue& queue, gpu::BufferPool* nccl_pool)
      : queue_(queue),
        nccl_pool_(nccl_pool),
        counter_(queue.allocate(sizeof(unsigned long long))) {}

  Buffer allocate(std::size_t bytes) override {
    return nccl_pool_ != nullptr ? nccl_pool_->allocate(queue_, bytes) : queue_.allocate(bytes);
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    queue_.activate();
    gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, queue_.stream().get()),
               "cudaMemcpyAsync");
    if (nccl_pool_ == nullptr) queue_.wait();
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
  gpu::BufferPool* nccl_pool_;
  Buffer counter_;
};

/// For MPI, whose calls are not on the queue.
std::shared_ptr<Memory> make_gpu_memory(int ordinal) {
  struct WithQueue {
    explicit WithQueue(int device) : queue(device) {}
    gpu::Queue queue;
    GpuMemory memory{queue, nullptr};
  };
  const auto both = std::make_shared<WithQueue>(ordinal);
  return {both, &both->memory};
}

class NcclBackend final : public SweepBackend {
 public:
  NcclBackend(const Communicator& processes, const gpu::Assignment& assignment,
              std::deque<gpu::BufferPool>& pools)
      : pools_(pools) {
    for (const gpu::GpuInfo& gpu : assignment.gpus()) queues_.emplace_back(gpu.ordinal);
    for (std::size_t local = 0; local < queues_.size(); ++local)
      memories_.emplace_back(queues_[local], &pools[local]);
    transports_ = make_nccl_transports(processes, queues_);
    queues_.front().watchers[this] = [this] {
      if (passed_mark_.exchange(false)) on_progress_();
    };
  }

  [[nodiscard]] BackendRules rules() const override { return kNcclRules; }
  Memory& memory(int local_rank) override { return memories_.at(local_rank); }

  void select(const Operation& operation, const Messaging& /*messaging*/) override {
    for (const auto& transport : transports_) transport->select(operation);
  }

  std::shared_ptr<void> register_buffers(std::span<const std::span<std::byte>> buffers,
                                         Registration kind) override {
    // NCCL fills in the handles when the group ends, and a window is collective.
    const auto handles = std::make_shared<std::vector<std::shared_ptr<void>>>();
    run_as_nccl_group([&] {
      for (std::size_t local = 0; local < buffers.size(); ++local)
        handles->push_back(transports_[local]->register_buffer(buffers[local], kind));
    });
    return handles;
  }

  void run(std::span<const Call> calls) override { run_from(0, calls); }
  void run_from(int first_local_rank, std::span<const Call> calls) override {
    if (calls.size() == 1) return transports_[first_local_rank]->run(calls.front());
    run_as_nccl_group([&] {
      for (std::size_t at = 0; at < calls.size(); ++at)
        transports_[first_local_rank + at]->run(calls[at]);
    });
  }

  void run_as_group(const Action& calls) override { run_as_nccl_group(calls); }
  void wait() override { gpu::wait_for_all(queues_); }
  void mark_progress(const Action& on_progress) override {
    on_progress_ = on_progress;
    queues_.front().activate();
    gpu::check(
        cudaLaunchHostFunc(
            queues_.front().stream().get(),
            [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &passed_mark_),
        "cudaLaunchHostFunc");
  }
  /// As in nccl-tests, the first timed launch pays for the upload.
  Action record(const Action& calls) override {
    for (gpu::BufferPool& pool : pools_) pool.keep_buffers();
    return gpu::record_graphs(queues_, calls, gpu::Upload::at_first_launch);
  }

 private:
  std::deque<gpu::BufferPool>& pools_;
  std::atomic<bool> passed_mark_ = false;  ///< set by a thread of CUDA's
  Action on_progress_;
  std::vector<gpu::Queue> queues_;
  std::vector<GpuMemory> memories_;
  std::vector<std::unique_ptr<NcclTransport>> transports_;
};

class GpuBackendKind final : public SweepBackendKind {
 public:
  GpuBackendKind(const Job& job, std::string_view transport, int gpus, bool own_on_host)
      : job_(job),
        on_nccl_(transport == "nccl"),
        own_on_host_(own_on_host),
        assignment_(job, gpus) {
    job.world.agree([&] {
      std::string skip_reason = on_nccl_ ? nccl_skip_reason() : "";
      if (skip_reason.empty()) skip_reason = assignment_.skip_reason();
      if (skip_reason.empty())
        skip_reason = on_nccl_ ? assignment_.peer_skip_reason() : cuda_mpi_skip_reason();
      if (!skip_reason.empty())
        throw run_error("transport {} cannot run: {}. Use --transport mpi to time host memory",
                        transport, skip_reason);
    });
    for (int local = 0; local < gpus; ++local) pools_.emplace_back(allocate_for_nccl);
    major_version_ = job.world.min(
        std::ranges::min(assignment_.gpus(), {}, &gpu::GpuInfo::major_version).major_version);
  }

  [[nodiscard]] std::string lacks(const Operation& operation, const Call& call,
                                  int ranks) const override {
    if (on_nccl_) return nccl_lacks(operation, call, ranks, major_version_);
    // MPI computes a local reduction on the CPU, straight from the pointers.
    return operation.name == "reduce_local" ? std::string(operation.imb_name)
                                            : mpi_lacks(operation, call, ranks);
  }

  void adapt(Series& series, std::vector<std::string>& notes) const override {
    const auto note = [&](const std::string& text) {
      if (std::ranges::count(notes, text) == 0) notes.push_back(text);
    };
    Method& method = series.method;
    if (on_nccl_ && method.registration > best_nccl_registration()) {
      if (best_nccl_registration() == Registration::none)
        throw usage_error("-R needs NCCL 2.19 or later; leave it out");
      note("-R 2 needs NCCL 2.27, so the buffers are registered locally, as in nccl-tests");
      method.registration = Registration::local;
      method.options.set(Option::registered, "local");
    }
    if (on_nccl_ || !series.operation->name.starts_with("reduce_scatter")) return;
    const StagingGaps gaps = staging_gaps(mpi_library_version());
    if (gaps.reduce_scatter && series.operation->name == "reduce_scatter") {
      note(
          "this Open MPI's MPI_Reduce_scatter cannot take a GPU's memory, so "
          "MPI_Reduce_scatter_block is timed, with blocks rounded up to one length");
      method.messaging.scatters_equal_blocks = true;
      method.options.set(Option::call, "block");
      for (Size& size : series.sizes) size.short_blocks = 0;
    }
    if (gaps.reduce_scatter_in_place && std::erase(method.in_place, true) > 0) {
      const std::string why = fmt::format(
          "{} in place, which overruns a buffer of Open MPI up to 5.0.10 on a GPU's memory",
          series.operation->imb_name);
      if (method.in_place.empty()) throw usage_error("transport cuda-mpi lacks {}", why);
      note("skipped: " + why);
    }
  }

  [[nodiscard]] std::string known_fault(const Series& series) const override {
    const Call call{.type = series.type, .reduction = series.reduction};
    return on_nccl_ ? nccl_known_fault(call, series.ranks) : "";
  }

  [[nodiscard]] double available_bytes() const override {
    constexpr double kLibraryBytes = 0x1p30;  // for NCCL's or MPI's own buffers
    return std::max(0.0, assignment_.free_bytes() - kLibraryBytes);
  }

  [[nodiscard]] bool shares_memory_with_library() const override { return false; }

  [[nodiscard]] DeviceInfo describe_device(int local_rank) const override {
    const gpu::GpuInfo& gpu = assignment_.gpus().at(local_rank);
    return {gpu.ordinal, gpu.bus_id, gpu.name};
  }

  void describe(RunRecord& record) const override {
    assignment_.describe(job_, record);
    if (on_nccl_) describe_nccl(job_, record);
  }

  std::unique_ptr<SweepBackend> connect(const Communicator& processes) override {
    if (on_nccl_) return std::make_unique<NcclBackend>(processes, assignment_, pools_);
    return make_mpi_backend(
        processes,
        own_on_host_ ? make_host_memory() : make_gpu_memory(assignment_.gpus().front().ordinal),
        false);
  }

 private:
  const Job& job_;
  bool on_nccl_;
  bool own_on_host_;
  gpu::Assignment assignment_;
  std::deque<gpu::BufferPool> pools_;  ///< by local rank, for all of NCCL's communicators
  int major_version_ = 0;
};

}  // namespace

bool build_has_cuda() { return true; }

void prepare_cuda_mpi() { gpu::select_before_mpi(true); }

bool has_gpus(const Job& job) {
  return job.world.first_rank_where(!gpu::Assignment(job, 1).gpus().empty()) < job.world.size();
}

std::unique_ptr<SweepBackendKind> gpu_backend_kind(const Job& job, std::string_view transport,
                                                   int gpus, bool own_on_host) {
  return std::make_unique<GpuBackendKind>(job, transport, gpus, own_on_host);
}

}  // namespace nbodymark
