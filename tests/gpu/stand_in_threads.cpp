#include <unistd.h>

#include <array>
#include <barrier>
#include <deque>
#include <thread>
#include <vector>

#include "tests/gpu/stand_in.hpp"

namespace nbodymark::stand_in {
namespace {

constexpr unsigned kWarp = 32;

struct Warp {
  std::barrier<> barrier{kWarp};
  std::array<std::array<double, kWarp>, 2> mail{};  ///< used in turn, so one barrier is enough
};

struct Thread {
  ThreadPlace place{};
  std::barrier<>* block = nullptr;
  Warp* warp = nullptr;
  const Work* start_others = nullptr;  ///< in thread 0
  unsigned shuffles = 0;
};

Thread& self() {
  thread_local Thread thread;
  return thread;
}

/// Starting threads takes most of the time, so a block's threads run one after another until the
/// first of them waits for the rest. ThreadSanitizer can only see a race between real threads.
void run_grid(const Work& kernel, dim3 blocks, unsigned threads) {
  std::barrier<> block(threads);
  std::deque<Warp> warps(threads / kWarp);
  const auto run = [&](unsigned thread, unsigned index, const Work* start_others) {
    self() = {{{thread, 0, 0}, {index % blocks.x, index / blocks.x, 0}},
              &block,
              &warps[thread / kWarp],
              start_others};
    kernel();
  };
  std::vector<std::jthread> team;
  for (unsigned first = 0; first < blocks.x * blocks.y; ++first) {
    const Work start_others = [&] {
      for (auto thread = static_cast<unsigned>(team.size()) + 1; thread < threads; ++thread) {
        team.emplace_back([&, thread, first] {
          for (unsigned index = first; index < blocks.x * blocks.y; ++index) {
            run(thread, index, nullptr);
            block.arrive_and_wait();
          }
        });
      }
    };
#ifdef __SANITIZE_THREAD__
    start_others();
#endif
    run(0, first, &start_others);
    if (!team.empty()) block.arrive_and_wait();
    for (unsigned thread = 1; team.empty() && thread < threads; ++thread)
      run(thread, first, nullptr);
  }
}

void wait_at(std::barrier<>& barrier) {
  if (self().start_others != nullptr) (*self().start_others)();
  barrier.arrive_and_wait();
}

}  // namespace

cudaError_t launch(const Work& kernel, dim3 blocks, dim3 threads, cudaStream_t stream) {
  // Other threads launch only loads, whose results nobody reads. These take time but do not run.
  const bool is_main = gettid() == getpid();
  if (!is_main) usleep(5000);
  const auto lock = lock_runtime();
  const int gpu = gpu_of(stream);
  const char* const name =
      is_capturing() ? "in-capture" : (is_main ? "cudaLaunchKernel" : "under-load");
  if (const cudaError_t error = planted_error(name, gpu); error != cudaSuccess) return error;
  if (gpu != current_gpu()) return cudaErrorInvalidResourceHandle;
  if (blocks.x == 0 || blocks.y == 0 || blocks.y > 65535 || threads.x > 1024)
    return cudaErrorInvalidConfiguration;
  require(threads.x % kWarp == 0 && threads.y * threads.z * blocks.z == 1,
          "a shape that the stand-in has");
  if (!is_main) {
    trace("another thread loads GPU " + std::to_string(gpu));
    return cudaSuccess;
  }
  count_kernel();
  enqueue({&stream, 1}, [=] {
    run_grid(kernel, blocks, threads.x);
    end_kernel(gpu, std::size_t{blocks.x} * blocks.y * threads.x);
  });
  return cudaSuccess;
}

const ThreadPlace& this_thread() { return self().place; }
void sync_block() { wait_at(*self().block); }
void sync_warp() { wait_at(self().warp->barrier); }

double shuffle(double value, int from_lane) {
  Thread& thread = self();
  auto& mail = thread.warp->mail[thread.shuffles++ % 2];
  mail[thread.place.thread_index.x % kWarp] = value;
  sync_warp();
  return mail.at(from_lane);
}

}  // namespace nbodymark::stand_in
