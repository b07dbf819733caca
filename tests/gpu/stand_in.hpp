#pragma once

// A stand-in for the CUDA runtime and NCCL, for tests only. Queued work runs only when the host
// waits for it, and then only what that wait depends on, so a missing wait gives wrong data.
//
//   STAND_IN_GPUS         how many there are (4)
//   STAND_IN_OWN_GPU      if set, each process sees one GPU, which no other process sees
//   STAND_IN_SMALL        if set, each has one multiprocessor, and not two
//   STAND_IN_BAD_LINK     the one to which a copy of over 1 MiB flips a bit
//   STAND_IN_EAGER        if set, other streams' work runs as early as it may, instead of as late
//   STAND_IN_NCCL_BREAKS  NCCL's work never ends. Unless it is `silently`, NCCL reports an error
//   STAND_IN_NCCL_SECONDS how long each of NCCL's calls keeps the GPU busy (0)
//   STAND_IN_NCCL_FAST    the pair, such as Tree/ll, that alone is not slowed down
//   STAND_IN_NCCL_VERSION its code at run time (the header's)
//   STAND_IN_ABORT_HANGS  if set, ncclCommAbort never returns
//   STAND_IN_TRACE        if set, graphs, aborts and some of NCCL's and MPI's calls are told on
//   stderr

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace nbodymark::stand_in {

using Work = std::function<void()>;

/// Ends the test: the product broke one of the API's rules.
void require(bool rule_kept, const char* rule);

void trace(const std::string& event);

int current_gpu();
/// Whether the process has chosen a GPU yet.
bool has_context();
bool is_capturing();
int gpu_of(cudaStream_t stream);
bool on_gpu(const void* data, std::size_t bytes, int gpu);

/// One piece of work that stands in all of the streams at once.
void enqueue(std::span<const cudaStream_t> streams, Work work);
/// Changes a count that must be 0 when the allocation that holds `data` is freed.
void count_registration(const void* data, int change);
/// From inside a piece of work: the GPU stays busy for that long.
void keep_busy(double seconds);
void count_kernel();
void never_finish(cudaStream_t stream);

cudaError_t launch(const Work& kernel, dim3 blocks, dim3 threads, cudaStream_t stream);

struct ThreadPlace {
  uint3 thread_index;
  uint3 block_index;
};

// Inside a kernel.
const ThreadPlace& this_thread();
void sync_block();
void sync_warp();
double shuffle(double value, int from_lane);

}  // namespace nbodymark::stand_in
