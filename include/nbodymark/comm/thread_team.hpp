#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "nbodymark/comm/topology.hpp"
#include "nbodymark/core/buffer.hpp"

namespace nbodymark {

/// Bound OpenMP threads. The caller is thread 0, and the only one that may call MPI.
class ThreadTeam {
 public:
  using Task = std::function<void(int thread)>;

  /// Threads report the end of a task up a tree with this fan-in. A single counter would pass its
  /// cache line through every core in turn.
  static constexpr int kFanIn = 8;

  /// Starts a thread for each CPU set; an empty set leaves its thread unbound. The caller is bound
  /// to the first set until the team is destroyed.
  explicit ThreadTeam(std::vector<CpuSet> placement);
  ~ThreadTeam();
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;

  [[nodiscard]] int size() const { return static_cast<int>(placement_.size()); }

  /// Runs `task` on every thread and waits for all. Only thread 0's may throw.
  void run(const Task& task);

  /// Within a task, a thread may signal once, and others may wait until it has.
  void signal(int thread);
  void await_signal(int thread) const;

  /// Runs `body` on the caller while the others spin, ready for run(). A runtime that started on
  /// one core, as under mpirun, would put them to sleep between parallel regions instead.
  void keep_ready(const std::function<void()>& body);

  /// How often all the threads have had to meet.
  [[nodiscard]] std::uint64_t barriers() const { return issued_.load(); }

  /// Returns zeroed memory. The threads first touch equal parts of it, so that Linux puts the pages
  /// in their NUMA domains.
  Buffer allocate(std::size_t bytes);

  /// The threads that `thread` waits for before it reports.
  static std::vector<int> children_of(int thread, int threads);

 private:
  struct alignas(128) Report {  // cores fetch cache lines in pairs
    std::atomic<std::uint64_t> finished = 0;
    alignas(128) std::atomic<std::uint64_t> signalled = 0;  ///< both hold the number of a task
  };

  void serve(int thread, std::uint64_t served);
  void await_reports(const std::vector<int>& children, std::uint64_t task) const;

  std::vector<CpuSet> placement_;
  CpuSet callers_cpus_;
  bool ready_ = false;
  std::vector<Report> reports_;
  std::vector<int> callers_children_;
  alignas(128) std::atomic<std::uint64_t> issued_ = 0;
  const Task* task_ = nullptr;  ///< null tells the threads to leave
};

}  // namespace nbodymark
