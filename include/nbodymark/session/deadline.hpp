#pragma once

#include <string>
#include <thread>

#include "nbodymark/core/aborts.hpp"

namespace nbodymark {

/// Prints the error and ends the job with exit code 1, from any thread, and even if stderr hangs.
[[noreturn]] void end_process(const std::string& message);

/// Ends the process unless it is destroyed in time. It needs neither MPI nor a file system. Time in
/// which the whole process is stopped, as in a suspended job, does not count.
class Deadline {
 public:
  /// A limit of 0 disables it. Ranks without `speaks_first` wait a little longer, so that the
  /// launcher ends them before they repeat the message.
  Deadline(double limit_seconds, bool speaks_first, std::string message);

  /// Keeps the deadline running until the process exits.
  void release();

 private:
  std::jthread thread_;
};

}  // namespace nbodymark
