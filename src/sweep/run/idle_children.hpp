#pragma once

#include <sys/types.h>

#include <vector>

namespace nbodymark {

/// Forked processes that sleep for two seconds, as in osu_latency_mp. They show whether the library
/// still works, and how fast, once its memory has been shared by a fork.
class IdleChildren {
 public:
  explicit IdleChildren(int count);
  ~IdleChildren();
  IdleChildren(const IdleChildren&) = delete;
  IdleChildren& operator=(const IdleChildren&) = delete;

 private:
  std::vector<pid_t> ids_;
};

}  // namespace nbodymark
