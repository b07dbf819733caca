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
  unsigned shuffles = 0;
};

Thread& self() {
  thread_local Thread thread;
  return thread;
}

void run_grid(const Work& kernel, dim3 blocks, unsigned threads) {
  std::barrier<> block(threads);
  std::deque<Warp> warps(threads / kWarp);
  std::vector<std::jthread> team;
  team.reserve(threads);
  for (unsigned thread = 0; thread < threads; ++thread) {
    team.emplace_back([&, thread] {
      for (unsigned index = 0; index < blocks.x * blocks.y; ++index) {
        if (index > 0) block.arrive_and_wait();
        self() = {{{thread, 0, 0}, {index % blocks.x, index / blocks.x, 0}},
                  &block,
                  &warps[thread / kWarp]};
        kernel();
      }
    });
  }
}

}  // namespace

cudaError_t launch(const Work& kernel, dim3 blocks, dim3 threads, cudaStream_t stream) {
  if (gpu_of(stream) != current_gpu()) return cudaErrorInvalidResourceHandle;
  if (blocks.x == 0 || blocks.y == 0 || blocks.y > 65535 || threads.x > 1024)
    return cudaErrorInvalidConfiguration;
  require(threads.x % kWarp == 0 && threads.y * threads.z * blocks.z == 1,
          "a shape that the stand-in has");
  count_kernel();
  enqueue({&stream, 1}, [=] { run_grid(kernel, blocks, threads.x); });
  return cudaSuccess;
}

const ThreadPlace& this_thread() { return self().place; }
void sync_block() { self().block->arrive_and_wait(); }
void sync_warp() { self().warp->barrier.arrive_and_wait(); }

double shuffle(double value, int from_lane) {
  Thread& thread = self();
  auto& mail = thread.warp->mail[thread.shuffles++ % 2];
  mail[thread.place.thread_index.x % kWarp] = value;
  sync_warp();
  return mail.at(from_lane);
}

}  // namespace nbodymark::stand_in
