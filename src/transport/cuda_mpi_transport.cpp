#include "nbodymark/transport/cuda_mpi_transport.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>

#include "nbodymark/core/text.hpp"
#include "nbodymark/transport/mpi_transport.hpp"

namespace nbodymark {
namespace {

class CudaMpiTransport final : public Transport {
 public:
  CudaMpiTransport(const Communicator& ranks, gpu::Queue& queue)
      : mpi_(make_mpi_transport(ranks)), queue_(queue) {}

  void all_gather(const std::byte* part, std::byte* whole, std::size_t bytes) override {
    queue_.wait();
    mpi_->all_gather(part, whole, bytes);
  }
  void begin_transfers(std::span<const Message> sends, std::span<const Message> receives) override {
    queue_.wait();
    mpi_->begin_transfers(sends, receives);
  }
  void advance() override { mpi_->advance(); }
  void finish_transfers() override { mpi_->finish_transfers(); }

 private:
  std::unique_ptr<Transport> mpi_;
  gpu::Queue& queue_;
};

}  // namespace

std::string cuda_mpi_skip_reason() {
  // Cray MPICH and MVAPICH take GPU memory only when these are set.
  for (const char* name :
       {"NBODYMARK_CUDA_AWARE_MPI", "MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA"}) {
    if (environment_variable(name) == "1") return "";
  }
  // An extension of Open MPI and of MPICH 4.
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  if (query != nullptr && query() == 1) return "";
  return "this MPI does not say that it is CUDA-aware; if it is, set NBODYMARK_CUDA_AWARE_MPI=1";
}

StagingGaps staging_gaps(const std::string& mpi_version) {
  std::array<int, 3> version{};
  auto& [first, second, third] = version;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the library wrote them
  if (std::sscanf(mpi_version.c_str(), "Open MPI v%d.%d.%d", &first, &second, &third) != 3)
    return {};
  return {first < 6, version <= std::array{5, 0, 10}};
}

std::unique_ptr<Transport> make_cuda_mpi_transport(const Communicator& ranks, gpu::Queue& queue) {
  return std::make_unique<CudaMpiTransport>(ranks, queue);
}

}  // namespace nbodymark
