#include "nbodymark/gpu/assignment.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/gpu/handles.hpp"

namespace nbodymark::gpu {
namespace {

using Uuid = std::array<char, sizeof(cudaUUID_t)>;

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string why_no_gpu(cudaError_t error) {
  if (error == cudaSuccess || error == cudaErrorNoDevice)
    return "no GPU is visible; see CUDA_VISIBLE_DEVICES";
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (error != cudaErrorInsufficientDriver) return cudaGetErrorString(error);
  return fmt::format("the NVIDIA driver supports CUDA {}, but this build needs {}",
                     version_text(driver), version_text(CUDART_VERSION));
}

}  // namespace

Assignment::Assignment(const Job& job, int gpus_per_process) {
  int visible = 0;  // which a failing call leaves unwritten
  const cudaError_t error = cudaGetDeviceCount(&visible);
  if (error != cudaSuccess || visible == 0) obstacle_ = why_no_gpu(error);

  const int first = job.host.rank() * gpus_per_process;
  std::vector<Uuid> on_host(static_cast<std::size_t>(job.host.size()) * gpus_per_process);
  for (int local = 0; local < gpus_per_process; ++local) {
    cudaDeviceProp properties{};
    if (obstacle_.empty()) {
      const int ordinal = (first + local) % visible;
      check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
      gpus_.push_back({ordinal, properties.name,
                       fmt::format("{:04x}:{:02x}:{:02x}", properties.pciDomainID,
                                   properties.pciBusID, properties.pciDeviceID),
                       properties.major, properties.multiProcessorCount});
    }
    const std::vector<Uuid> by_rank = job.host.all_gather(std::bit_cast<Uuid>(properties.uuid));
    for (int rank = 0; rank < job.host.size(); ++rank)
      on_host[rank * gpus_per_process + local] = by_rank[rank];
  }
  for (int own = first; obstacle_.empty() && own < first + gpus_per_process; ++own) {
    if (std::count(on_host.begin(), on_host.begin() + own, on_host[own]) == 0) continue;
    obstacle_ = fmt::format(
        "more ranks than GPUs: this host's ranks want {}, and {} are visible; run one rank for "
        "each GPU",
        on_host.size(), visible);
  }
}

std::string Assignment::obstacle() const {
  if (!obstacle_.empty()) return obstacle_;
  for (const GpuInfo& gpu : gpus_) {
    cudaError_t error = cudaSetDevice(gpu.ordinal);
    if (error == cudaSuccess) error = find_kernel_image();
    if (error == cudaSuccess) continue;
    const bool unbuilt =
        error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction;
    return fmt::format("{}: {}{}", gpu.name, cudaGetErrorString(error),
                       unbuilt ? "; build with -DCMAKE_CUDA_ARCHITECTURES=native" : "");
  }
  return "";
}

double Assignment::free_bytes() const {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const GpuInfo& gpu : gpus_) {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaSetDevice(gpu.ordinal), "cudaSetDevice");
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    least = std::min(least, free);
  }
  return static_cast<double>(least);
}

void Assignment::describe(const Job& job, RunRecord& record) const {
  record.cuda_version = version_text(CUDART_VERSION);
  std::vector<std::string> own;
  for (const GpuInfo& gpu : obstacle_.empty() ? gpus_ : std::vector<GpuInfo>{})
    own.push_back(fmt::format("{} [{}]", gpu.name, gpu.bus_id));
  const std::vector<std::string> by_rank = job.world.all_gather(join(own, "\n"));
  for (HostRecord& host : record.hosts) {
    host.gpus.clear();
    for (const auto& [rank, cpus] : host.binding) {
      for (const std::string_view gpu : split(by_rank[rank], '\n')) {
        if (!gpu.empty()) host.gpus.emplace_back(gpu);
      }
    }
  }
}

}  // namespace nbodymark::gpu
