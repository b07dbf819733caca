#pragma once

// A stand-in for the CUDA runtime and NCCL, for tests only. Queued work runs only when the host
// waits for it, and then only what that wait depends on, so a missing wait gives wrong data.
//
//   STAND_IN_GPUS         how many there are (4)
//   STAND_IN_OWN_GPU      if set, each process sees one GPU, which no other process sees
//   STAND_IN_SMALL        if set, each has one multiprocessor, and not two
//   STAND_IN_MEMORY_MIB   each one's memory (1088)
//   STAND_IN_PATHS        `bridges` for NVLink only between 0 and 1, 2 and 3 and so on, or `pcie`.
//                         GPUs from 2 up are then on another socket. Otherwise all have NVLink
//   STAND_IN_FAULT        words of the form NAME:GPU, with commas between them; see below
//   STAND_IN_FAULT_RANKS  the ranks that have those faults, with commas between them (all)
//   STAND_IN_EAGER        if set, other streams' work runs as early as it may, instead of as late
//   STAND_IN_NCCL_BREAKS  NCCL's work never ends. Unless it is `silently`, NCCL reports an error
//   STAND_IN_NCCL_SECONDS how long each of NCCL's calls keeps the GPU busy (0)
//   STAND_IN_NCCL_FAST    the pair, such as Tree/ll, that alone is not slowed down
//   STAND_IN_NCCL_VERSION its code at run time (the header's)
//   STAND_IN_ABORT_HANGS  if set, ncclCommAbort never returns
//   STAND_IN_TRACE        if set, graphs, aborts and some of NCCL's and MPI's calls are told on
//   stderr
//
// A fault is the name of a CUDA function, which then fails on that GPU, as does all later work on
// it. Or it is one of these, of which those of the whole host are given for GPU 0:
//
//   spreads       such an error also fails all later work on the process's other GPUs
//   in-capture    a kernel's launch fails while a graph is captured
//   under-load    a kernel's launch fails on any thread but the main one
//   unbuilt       the program has no code for it
//   exclusive     only the rank that has its number may use it
//   bad-memory    a bit is stuck near the end of an allocation of most of its memory
//   bad-link      a copy of over 256 KiB from the host flips a bit
//   bad-peer      a copy to it from another GPU flips a bit; bad-bridge, only from its neighbour
//   slow-memory, slow-peer, slow-network    events measure twice the time for these
//   bad-sum       NCCL flips a bit of its term; bad-network, only if several processes take part
//   dead-network  NCCL's work never ends in any process that shares a communicator with this one
//   nccl-refuses  ncclAllReduce returns an error
//
// Events measure a made-up clock, which only the work's size and these faults advance.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <string>

namespace nbodymark::stand_in {

using Work = std::function<void()>;

/// Ends the test: the product broke one of the API's rules.
void require(bool rule_kept, const char* rule);

void trace(const std::string& event);

/// The stand-in serves one thread at a time.
std::unique_lock<std::recursive_mutex> lock_runtime();

bool has_fault(const std::string& name, int gpu);
/// The error, if any, that a call of this function on that GPU gives. It lasts.
cudaError_t planted_error(const std::string& function, int gpu);
/// This process's rank, as its launcher gives it.
int launched_rank();

/// From inside a piece of work: advances the clock that events read.
void spend(std::size_t bytes, double gbs);
/// From inside a kernel's work, once its threads have ended.
void end_kernel(int gpu, std::size_t threads);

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
