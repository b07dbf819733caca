#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/session/session.hpp"

namespace nbodymark {

/// The ranks that do a check's work. The others sleep, and leave them their cores.
class Workers {
 public:
  /// Collective. Each host's first rank is always a worker, whatever `works` says.
  Workers(Session& session, bool works);

  /// Collective. Runs `work` on the workers.
  void run(const std::string& activity, const std::function<void()>& work) const;

  /// Only workers may call these two. The workers' root is the job's root.
  [[nodiscard]] const Communicator& ranks() const { return ranks_.value(); }
  /// A barrier, which counts as progress.
  void meet() const;

 private:
  Session& session_;
  std::optional<Communicator> ranks_;
  std::vector<int> job_ranks_;
  Communicator host_;  ///< with its workers first
  int on_host_;
};

/// A CPU set for each core that this rank of a host checks. Each socket goes to one rank, so a
/// host's results do not depend on its number of ranks. Where ranks stand in for hosts, each checks
/// the same number of its own cores.
std::vector<CpuSet> cores_to_check(const HostCores& cores, int rank, int ranks,
                                   bool ranks_are_hosts);

}  // namespace nbodymark
