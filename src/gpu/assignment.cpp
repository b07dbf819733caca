#include "nbodymark/gpu/assignment.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/core/launcher.hpp"
#include "nbodymark/gpu/device_error.hpp"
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

GpuInfo info_of(int ordinal, const cudaDeviceProp& properties) {
  return {ordinal,
          properties.name,
          fmt::format("{:04x}:{:02x}:{:02x}", properties.pciDomainID, properties.pciBusID,
                      properties.pciDeviceID),
          properties.major,
          properties.multiProcessorCount,
          properties.totalGlobalMem};
}

cudaError_t try_to_start(const GpuInfo& gpu) {
  const cudaError_t error = cudaSetDevice(gpu.ordinal);
  return error == cudaSuccess ? find_kernel_image() : error;
}

bool means_unbuilt(cudaError_t error) {
  return error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction;
}

/// The runtime refuses an old driver before it looks for GPUs, so this asks the driver itself.
bool driver_finds_no_gpu() {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);  // It stays loaded, as the runtime's does.
  const auto start =
      reinterpret_cast<int (*)(unsigned)>(driver != nullptr ? dlsym(driver, "cuInit") : nullptr);
  return start != nullptr && start(0) == cudaErrorNoDevice;  // The two share their codes.
}

}  // namespace

std::string skip_reason_for(const GpuInfo& gpu) {
  const cudaError_t error = try_to_start(gpu);
  if (error == cudaSuccess) return "";
  return fmt::format("{}: {}{}", gpu.name, cudaGetErrorString(error),
                     means_unbuilt(error) ? "; build with -DCMAKE_CUDA_ARCHITECTURES=native" : "");
}

bool is_unbuilt(const GpuInfo& gpu) { return means_unbuilt(try_to_start(gpu)); }

std::string driver_fault() {
  int visible = 0;
  const cudaError_t error = cudaGetDeviceCount(&visible);
  if (error == cudaSuccess || error == cudaErrorNoDevice || error == cudaErrorStubLibrary)
    return "";
  if (error == cudaErrorInsufficientDriver) {
    int driver = 0;  // which stays 0 if there is none
    cudaDriverGetVersion(&driver);
    if (driver == 0 || driver_finds_no_gpu()) return "";
  }
  return "CUDA cannot start: " +
         (error == cudaErrorInsufficientDriver ? why_no_gpu(error) : cudaGetErrorString(error));
}

std::map<int, DealtGpu> deal_all_gpus(const Communicator& host) {
  int visible = 0;
  if (cudaGetDeviceCount(&visible) != cudaSuccess) visible = 0;
  using Identity = std::pair<std::string, Uuid>;  // the parts of a split GPU share its bus
  std::map<Identity, DealtGpu> seen;
  std::map<Identity, std::vector<int>> seen_by;
  const int most_visible = -host.min(-visible);
  std::string bus;
  for (int ordinal = 0; ordinal < most_visible; ++ordinal) {
    cudaDeviceProp properties{};
    const std::string error = device_error_of([&] {
      if (ordinal < visible)
        check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    });
    const GpuInfo info = info_of(ordinal, properties);
    if (error.empty()) {
      bus = info.bus_id;
    } else {
      bus += '+';  // which places it right after the GPU before it
    }
    const auto buses = host.all_gather(ordinal < visible ? bus : "");
    const auto uuids = host.all_gather(std::bit_cast<Uuid>(properties.uuid));
    for (int rank = 0; rank < host.size(); ++rank) {
      if (!buses[rank].empty()) seen_by[{buses[rank], uuids[rank]}].push_back(rank);
    }
    seen[{buses[host.rank()], uuids[host.rank()]}] = {.info = info, .error = error};
  }
  std::map<int, DealtGpu> dealt;
  std::vector<int> loads(host.size());
  for (int place = 0; const auto& [identity, ranks] : seen_by) {
    const int owner = std::ranges::min(ranks, {}, [&](int rank) { return loads[rank]; });
    ++loads[owner];
    if (seen.contains(identity)) (dealt[place] = seen.at(identity)).owner = owner;
    ++place;
  }
  return dealt;
}

void select_before_mpi(bool is_required) {
  const std::optional<int> rank = launchers_local_rank();
  int visible = 0;
  if (!rank || cudaGetDeviceCount(&visible) != cudaSuccess) return;
  if (*rank < visible || (is_required && visible == 1))
    cudaSetDevice(*rank % visible);  // which creates the context too, since CUDA 12
}

Assignment::Assignment(const Job& job, int gpus_per_process) {
  int visible = 0;  // which a failing call leaves unwritten
  const cudaError_t error = cudaGetDeviceCount(&visible);
  if (error != cudaSuccess || visible == 0) skip_reason_ = why_no_gpu(error);

  const int first = job.host.rank() * gpus_per_process;
  std::vector<Uuid> on_host(static_cast<std::size_t>(job.host.size()) * gpus_per_process);
  for (int local = 0; local < gpus_per_process; ++local) {
    cudaDeviceProp properties{};
    if (skip_reason_.empty()) {
      const int ordinal = (first + local) % visible;
      check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
      gpus_.push_back(info_of(ordinal, properties));
    }
    const std::vector<Uuid> by_rank = job.host.all_gather(std::bit_cast<Uuid>(properties.uuid));
    for (int rank = 0; rank < job.host.size(); ++rank)
      on_host[rank * gpus_per_process + local] = by_rank[rank];
  }
  for (int own = first; skip_reason_.empty() && own < first + gpus_per_process; ++own) {
    if (std::count(on_host.begin(), on_host.begin() + own, on_host[own]) == 0) continue;
    skip_reason_ = fmt::format(
        "more ranks than GPUs: this host's ranks need {}, and {} are visible; run one rank for "
        "each GPU",
        on_host.size(), visible);
  }
  if (!skip_reason_.empty()) return;
  std::set<Uuid> unseen(on_host.begin(), on_host.begin() + first);
  for (int ordinal = 0; ordinal < visible && !unseen.empty(); ++ordinal) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    unseen.erase(std::bit_cast<Uuid>(properties.uuid));
  }
  sees_lower_ranks_ = unseen.empty();
}

std::string Assignment::peer_skip_reason() const {
  if (sees_lower_ranks_) return "";
  return "the ranks of a host do not see each other's GPUs, so NCCL would avoid NVLink or fail. "
         "With Slurm, use --gpus-per-node and --gpu-bind=none instead of --gpus-per-task, and do "
         "not "
         "set CUDA_VISIBLE_DEVICES for each rank";
}

std::string Assignment::skip_reason() const {
  if (!skip_reason_.empty()) return skip_reason_;
  for (const GpuInfo& gpu : gpus_) {
    if (std::string found = skip_reason_for(gpu); !found.empty()) return found;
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
  for (const GpuInfo& gpu : skip_reason_.empty() ? gpus_ : std::vector<GpuInfo>{})
    own.push_back(fmt::format("{} [{}]", gpu.name, gpu.bus_id));
  add_gpus_to_hosts(job.world, own, record);
}

}  // namespace nbodymark::gpu
