#include "src/health/gpus.hpp"

#include <algorithm>

#include "nbodymark/gpu/assignment.hpp"
#include "src/health/cuda/pattern_buffer.hpp"

namespace nbodymark {
namespace {

/// Lets one GPU reach another's memory while it lives. Without that, copies go through the host.
/// It is not left on, because a GPU may have only eight such peers.
class PeerMapping {
 public:
  PeerMapping(const HostGpu& from, const HostGpu& to)
      : from_(from.ordinal), to_(to.ordinal), is_on_(peer_access(from, to) != PeerAccess::none) {
    if (!is_on_) return;
    gpu::check(cudaSetDevice(from_), "cudaSetDevice");
    const cudaError_t error = cudaDeviceEnablePeerAccess(to_, 0);
    is_on_ = error == cudaSuccess;
    // NCCL may have enabled it, and leaves it so.
    if (error != cudaErrorPeerAccessAlreadyEnabled) gpu::check(error, "cudaDeviceEnablePeerAccess");
  }
  ~PeerMapping() {
    if (is_on_ && cudaSetDevice(from_) == cudaSuccess) cudaDeviceDisablePeerAccess(to_);
  }
  PeerMapping(const PeerMapping&) = delete;
  PeerMapping& operator=(const PeerMapping&) = delete;

 private:
  int from_;
  int to_;
  bool is_on_;
};

/// The better of two copies, since the first may set up the path.
double copy_gbs(const gpu::Queue& queue, std::size_t bytes, const std::function<void()>& copy) {
  const double first = queued_gbs(queue, static_cast<double>(bytes), copy);
  return std::max(first, queued_gbs(queue, static_cast<double>(bytes), copy));
}

}  // namespace

GpuSurvey survey_gpus(const Job& job) {
  GpuSurvey survey{.driver_fault = gpu::driver_fault()};
  for (const auto& [number, dealt] : gpu::deal_all_gpus(job.host)) {
    const gpu::GpuInfo& info = dealt.info;
    HostGpu& added =
        survey.visible.emplace_back(HostGpu{number, info.ordinal, dealt.owner, info.name,
                                            info.bus_id, info.multiprocessors, info.total_bytes});
    if (dealt.owner != job.host.rank()) continue;
    added.error = dealt.error.empty() ? gpu::skip_reason_for(info) : dealt.error;
    added.is_unbuilt = !added.error.empty() && gpu::is_unbuilt(info);
  }
  return survey;
}

void require_working(const HostGpu& gpu) {
  const gpu::Queue queue(gpu.ordinal);
  const PatternBuffer buffer(queue, sizeof(std::uint64_t));
  buffer.write(pattern_for(0, 0));
  queue.wait();
}

GpuTrials test_gpu_memory(const HostGpu& gpu, std::uint64_t seed) {
  const gpu::Queue queue(gpu.ordinal);
  // An integrated GPU's memory is the host's own.
  const double share = queue.attribute(cudaDevAttrIntegrated) != 0 ? 0.25 : 0.95;
  constexpr std::size_t kMiB = 1 << 20;
  GpuTrials trials{
      std::max(kMiB, static_cast<std::size_t>(share * queue.free_bytes()) / kMiB * kMiB)};
  const PatternBuffer buffer(queue, trials.bytes);
  for (int trial = 0; trial < kGpuTrials; ++trial) {
    trials.gbs.push_back(queued_gbs(queue, 4 * static_cast<double>(trials.bytes), [&] {
      for (const std::uint64_t flip : {std::uint64_t{0}, ~std::uint64_t{0}}) {
        const gpu::WordPattern pattern{pattern_for(seed, trial).factor, flip};
        buffer.write(pattern);
        buffer.check(pattern);
      }
    }));
  }
  trials.fault = buffer.fault("in the test of its memory");
  return trials;
}

HostCopies time_host_copies(const HostGpu& gpu, std::uint64_t seed) {
  const gpu::Queue queue(gpu.ordinal);
  const std::size_t bytes = transfer_bytes(gpu);
  const PatternBuffer sent(queue, bytes);
  const PatternBuffer returned(queue, bytes);
  void* pinned = nullptr;
  gpu::check(cudaMallocHost(&pinned, bytes), "cudaMallocHost");
  const gpu::Owned<void*, cudaFreeHost> owner(pinned);
  const auto time_copy = [&](void* to, const void* from, cudaMemcpyKind kind) {
    return copy_gbs(queue, bytes, [&] {
      gpu::check(cudaMemcpyAsync(to, from, bytes, kind, queue.stream().get()), "cudaMemcpyAsync");
    });
  };
  HostCopies copies{{bytes}};
  for (int trial = 0; trial < kGpuTrials; ++trial) {
    sent.write(pattern_for(seed, trial));
    copies.from_gpu_gbs.push_back(time_copy(pinned, sent.data(), cudaMemcpyDeviceToHost));
    copies.to_gpu.gbs.push_back(time_copy(returned.data(), pinned, cudaMemcpyHostToDevice));
    returned.check(pattern_for(seed, trial));
  }
  copies.to_gpu.fault = returned.fault("after copies to the host and back");
  return copies;
}

PeerAccess peer_access(const HostGpu& from, const HostGpu& to) {
  const auto has = [&](cudaDeviceP2PAttr attribute) {
    int value = 0;  // The parts of a split GPU, for one, have no such attributes.
    return cudaDeviceGetP2PAttribute(&value, attribute, from.ordinal, to.ordinal) == cudaSuccess &&
           value != 0;
  };
  if (!has(cudaDevP2PAttrAccessSupported)) return PeerAccess::none;
  // NVLink carries all of CUDA's atomic operations, and PCIe does not.
  return has(cudaDevP2PAttrNativeAtomicSupported) ? PeerAccess::nvlink : PeerAccess::pcie;
}

GpuTrials time_peer_copies(const HostGpu& from, const HostGpu& to, std::uint64_t seed) {
  GpuTrials trials{std::min(transfer_bytes(from), transfer_bytes(to))};
  const gpu::Queue sender(from.ordinal);
  const gpu::Queue receiver(to.ordinal);
  const PatternBuffer sent(sender, trials.bytes);
  const PatternBuffer received(receiver, trials.bytes);
  const PeerMapping there(from, to);
  const PeerMapping back(to, from);
  for (int trial = 0; trial < kGpuTrials; ++trial) {
    sent.write(pattern_for(seed, trial));
    trials.gbs.push_back(copy_gbs(sender, trials.bytes, [&] {
      gpu::check(cudaMemcpyPeerAsync(received.data(), to.ordinal, sent.data(), from.ordinal,
                                     trials.bytes, sender.stream().get()),
                 "cudaMemcpyPeerAsync");
    }));
    received.check(pattern_for(seed, trial));
    receiver.wait();
  }
  trials.fault =
      received.fault(fmt::format("after copies from gpu {} to gpu {}", from.number, to.number));
  return trials;
}

}  // namespace nbodymark
