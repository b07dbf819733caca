#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "nbodymark/health/termination.hpp"
#include "nbodymark/session/session.hpp"
#include "nbodymark/sweep/endpoints.hpp"

namespace nbodymark {

/// If the job is ended early, writes `presence` rows that say which hosts were still alive. It
/// needs only the shared folder, and makes no MPI call.
class Heartbeat {
 public:
  /// Collective, once `csv` exists. After a time-out, one rank prints the `verdict`.
  Heartbeat(Session& session, Termination& termination, const Endpoints& ends,
            std::filesystem::path csv, std::function<std::string()> verdict);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

 private:
  void after_timeout(const std::string& message, const std::vector<int>& lost_ranks) const;
  void when_terminated() const;
  void write(const std::map<int, bool>& presence_by_end) const;

  Session& session_;
  Termination& termination_;
  const Endpoints& ends_;
  std::filesystem::path csv_;
  std::filesystem::path marker_;  ///< exists once a time-out has been recorded
  std::function<std::string()> verdict_;
  std::vector<int> fellow_pids_;  ///< of this end's ranks, where this one can see them
};

}  // namespace nbodymark
