#pragma once

#include <functional>
#include <mutex>
#include <thread>

namespace nbodymark {

/// Lets a process do one more thing when it gets SIGTERM, which launchers send to the ranks that
/// outlive another. It must be made before any other thread, so before MPI_Init.
class Termination {
 public:
  Termination();

  /// `action` runs on another thread, and then the signal ends the process.
  void before_ending(std::function<void()> action);

 private:
  std::mutex mutex_;
  std::function<void()> action_;
  std::jthread thread_;
};

}  // namespace nbodymark
