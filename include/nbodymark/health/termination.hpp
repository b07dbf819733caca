#pragma once

#include <functional>
#include <mutex>
#include <thread>

namespace nbodymark {

/// Waits for SIGTERM, which launchers send to the ranks that outlive another, on a thread of its
/// own. It must be made before any other thread, so before MPI_Init.
class Termination {
 public:
  Termination();

  /// `action` runs on that thread every second, and once more at SIGTERM, which then ends the
  /// process.
  using Action = std::function<void(bool is_ending)>;
  void until_ended(Action action);

 private:
  std::mutex mutex_;
  Action action_;
  std::jthread thread_;
};

}  // namespace nbodymark
