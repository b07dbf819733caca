#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/diagnose/heartbeat_file.hpp"
#include "nbodymark/health/termination.hpp"
#include "nbodymark/session/session.hpp"
#include "nbodymark/sweep/endpoints.hpp"

namespace nbodymark {

/// Leaves a record of which hosts were still alive if the job is ended early: heartbeat files
/// during the run, and `presence` rows after a time-out. It needs only the shared folder.
class Heartbeat {
 public:
  /// Collective, once `csv` exists. After a time-out, one rank prints the `verdict`.
  Heartbeat(Session& session, Termination& termination, const Endpoints& ends,
            std::filesystem::path csv, std::function<std::string()> verdict);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

 private:
  void after_timeout(const std::string& message, std::vector<int> lost_ranks) const;
  void write_beat();
  void beat(bool is_ending);

  Session& session_;
  Termination& termination_;
  const Endpoints& ends_;
  std::filesystem::path csv_;
  std::function<std::string()> verdict_;
  std::filesystem::path file_;  ///< shared by the ranks of this host
  int descriptor_ = -1;
  Stopwatch clock_;
  Beat beat_;
};

}  // namespace nbodymark
