#include "nbodymark/comm/thread_team.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <thread>
#include <utility>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/error.hpp"

namespace nbodymark {
namespace {

/// Yields after some 20 µs, so that an oversubscribed team still moves. A thread that is inside
/// that call hears of a task a microsecond late.
template <class Condition>
void spin_until(const Condition& condition) {
  constexpr int kSpinsBeforeYielding = 50000;
  for (int spins = 0; spins < kSpinsBeforeYielding; ++spins) {
    if (condition()) return;
  }
  while (!condition()) std::this_thread::yield();
}

std::exception_ptr failure_of(const std::function<void()>& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

ThreadTeam::ThreadTeam(std::vector<CpuSet> placement)
    : placement_(std::move(placement)),
      callers_cpus_(thread_cpus()),
      reports_(placement_.size()),
      callers_children_(children_of(0, size())) {
  bind_thread(placement_.at(0));
}

ThreadTeam::~ThreadTeam() {
  // Idle OpenMP threads may spin, on cores that the next case gives to other ranks.
  if (size() > 1) omp_pause_resource_all(omp_pause_soft);
  bind_thread(callers_cpus_);
}

void ThreadTeam::run(const Task& task) {
  if (size() == 1) {
    task(0);
  } else if (!ready_) {
    keep_ready([&] { run(task); });
  } else {
    task_ = &task;
    const std::uint64_t number = issued_.load(std::memory_order_relaxed) + 1;
    issued_.store(number, std::memory_order_release);
    const std::exception_ptr failure = failure_of([&] { task(0); });
    await_reports(callers_children_, number);
    if (failure) std::rethrow_exception(failure);
  }
}

void ThreadTeam::signal(int thread) {
  reports_[thread].signalled.store(issued_.load(std::memory_order_relaxed),
                                   std::memory_order_release);
}

void ThreadTeam::await_signal(int thread) const {
  const std::uint64_t task = issued_.load(std::memory_order_relaxed);
  spin_until([&] { return reports_[thread].signalled.load(std::memory_order_acquire) == task; });
}

void ThreadTeam::keep_ready(const std::function<void()>& body) {
  if (size() == 1 || ready_) {
    body();
    return;
  }
  const std::uint64_t served = issued_.load();
  std::exception_ptr failure;
  omp_set_dynamic(0);
#pragma omp parallel num_threads(size())
  if (omp_get_thread_num() > 0) {
    serve(omp_get_thread_num(), served);
  } else {
    ready_ = true;
    failure = failure_of([&] {
      if (omp_get_num_threads() != size()) {
        throw run_error("OpenMP gave {} threads, not {}; raise or unset OMP_THREAD_LIMIT",
                        omp_get_num_threads(), size());
      }
      bind_thread(placement_[0]);
      run([](int) {});  // every thread is bound and spinning before anything is timed
      body();
    });
    ready_ = false;
    task_ = nullptr;
    issued_.fetch_add(1, std::memory_order_release);
  }
  if (failure) std::rethrow_exception(failure);
}

Buffer ThreadTeam::allocate(std::size_t bytes) {
  Buffer buffer = host_buffer(bytes);
  // malloc may return pages that an earlier case touched somewhere else.
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* pages = buffer.get();
  if (std::size_t rest = bytes; std::align(page_bytes, page_bytes, pages, rest) != nullptr)
    madvise(pages, rest / page_bytes * page_bytes, MADV_DONTNEED);
  run([&](int thread) {
    std::fill(buffer.get() + bytes * thread / size(), buffer.get() + bytes * (thread + 1) / size(),
              std::byte{0});
  });
  return buffer;
}

std::vector<int> ThreadTeam::children_of(int thread, int threads) {
  std::vector<int> children;
  for (int step = 1; step < threads && thread % (step * kFanIn) == 0; step *= kFanIn) {
    for (int child = thread + step; child < std::min(thread + step * kFanIn, threads);
         child += step)
      children.push_back(child);
  }
  return children;
}

void ThreadTeam::serve(int thread, std::uint64_t served) {
  bind_thread(placement_[thread]);
  const std::vector<int> children = children_of(thread, size());
  Report& own = reports_[thread];
  while (true) {
    spin_until([&] { return issued_.load(std::memory_order_acquire) != served; });
    if (task_ == nullptr) return;
    (*task_)(thread);
    await_reports(children, ++served);
    own.finished.store(served, std::memory_order_release);
  }
}

/// Each pass reads them all, so that their cache lines travel at once.
void ThreadTeam::await_reports(const std::vector<int>& children, std::uint64_t task) const {
  spin_until([&] {
    return std::ranges::count_if(children, [&](int child) {
             return reports_[child].finished.load(std::memory_order_acquire) != task;
           }) == 0;
  });
}

}  // namespace nbodymark
