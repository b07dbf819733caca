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

  /// One thread for each entry; an empty one leaves it where it is. The caller is bound to the
  /// first until the team is destroyed.
  explicit ThreadTeam(std::vector<CpuSet> placement);
  ~ThreadTeam();
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;

  [[nodiscard]] int size() const { return static_cast<int>(placement_.size()); }

  /// Runs `task` on every thread and waits for all. Only thread 0's may throw.
  void run(const Task& task);

  /// Runs `body` on the caller while the others spin, ready for run(). A runtime that started on
  /// one core, as under mpirun, would put them to sleep between parallel regions instead.
  void keep_ready(const std::function<void()>& body);

  /// Zeros, on new pages that the threads touch in equal parts, so that Linux puts them in the
  /// threads' NUMA domains.
  Buffer allocate(std::size_t bytes);

 private:
  void serve(int thread, std::uint64_t served);

  std::vector<CpuSet> placement_;
  CpuSet callers_cpus_;
  bool ready_ = false;
  const Task* task_ = nullptr;  ///< null tells the threads to leave
  alignas(64) std::atomic<std::uint64_t> issued_ = 0;
  alignas(64) std::atomic<int> unfinished_ = 0;
};

}  // namespace nbodymark
