// The loops whose calls come from several threads of each process.

#include <atomic>
#include <future>
#include <latch>
#include <numeric>
#include <thread>

#include "src/sweep/timing/loops.hpp"

namespace nbodymark {
namespace {

/// Threads that start their work together, once they all exist.
class Callers {
 public:
  Callers(int count, const std::function<void(int thread, Callers&)>& work) : ready_(count + 1) {
    for (int thread = 0; thread < count; ++thread) {
      std::packaged_task<void()> task([this, thread, work] {
        ready_.arrive_and_wait();
        while (!may_start_.load()) std::this_thread::yield();
        work(thread, *this);
      });
      results_.push_back(task.get_future());
      threads_.emplace_back(std::move(task));
    }
    ready_.arrive_and_wait();
  }
  ~Callers() { may_start_ = true; }
  Callers(const Callers&) = delete;
  Callers& operator=(const Callers&) = delete;

  void count_call() { has_progress_.store(true, std::memory_order_relaxed); }

  /// Starts the work, and passes on its progress and errors. With a pause of 0 it spins, and so
  /// returns as soon as the work is done.
  void run(Watchdog& watchdog, std::chrono::milliseconds pause) {
    may_start_ = true;
    for (std::future<void>& result : results_) {
      while (result.wait_for(pause) != std::future_status::ready) {
        if (has_progress_.exchange(false)) watchdog.beat();
        std::this_thread::yield();
      }
      result.get();
    }
  }

 private:
  std::latch ready_;
  std::atomic<bool> may_start_ = false;
  std::atomic<bool> has_progress_ = false;
  std::vector<std::future<void>> results_;
  std::vector<std::jthread> threads_;
};

}  // namespace

/// The threads take the iterations in turn, and each receives in a block of its own.
double Loops::time_trips_on_threads(std::uint64_t iterations) {
  const int threads = method_.messaging.threads.at(team_.group.rank());
  iterations = std::max<std::uint64_t>(iterations, method_.messaging.most_threads());
  durations.assign(iterations, 0);
  const Call first = buffers_.calls(0).front();
  backend_.get_ready_for(first);
  Callers callers(threads, [&](int thread, Callers& all) {
    Call call = first;
    call.receive += thread * call.block_elements * call.type.bytes;
    for (std::uint64_t iteration = thread; iteration < iterations; iteration += threads) {
      const double start = mpi_seconds();
      backend_.run_from(0, {&call, 1});
      durations[iteration] = mpi_seconds() - start;
      all.count_call();
    }
  });
  start_together();
  callers.run(watchdog_, std::chrono::milliseconds(100));
  backend_.close();
  watchdog_.beat();
  return std::accumulate(durations.begin(), durations.end(), 0.0) / static_cast<double>(iterations);
}

/// Each thread queues the calls of its own GPUs, and the time ends when all the GPUs are done.
double Loops::time_queueing_on_threads(std::uint64_t iterations) {
  const std::span<const Call> all_calls = buffers_.calls(0);
  const int each = static_cast<int>(all_calls.size()) / method_.threads;
  const std::uint64_t batch = method_.batch_calls;
  Callers callers(method_.threads, [&](int thread, Callers& all) {
    const int first = thread * each;
    std::vector<Call> calls(all_calls.begin() + first, all_calls.begin() + first + each);
    for (std::uint64_t iteration = 0; iteration < iterations; ++iteration) {
      const auto queue_batch = [&] {
        for (std::uint64_t call = 0; call < batch; ++call) {
          buffers_.aim(iteration * batch + call, first, calls);
          backend_.run_from(first, calls);
        }
      };
      batch == 1 ? queue_batch() : backend_.run_as_group(queue_batch);
      all.count_call();
    }
  });
  start_together();
  const MpiStopwatch clock;
  callers.run(watchdog_, {});
  backend_.wait();
  const double seconds = clock.seconds();
  backend_.close();
  watchdog_.beat();
  return seconds / static_cast<double>(iterations * batch);
}

}  // namespace nbodymark
