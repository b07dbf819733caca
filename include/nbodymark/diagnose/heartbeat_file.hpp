#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

// While a health job runs, each host has a heartbeat file, with one line for each of its ranks.
namespace nbodymark {

/// A rank's latest sign of life. The times are taken before it is written.
struct Beat {
  /// Every line has this length, so a rank can overwrite its own without a lock.
  static constexpr std::size_t kLineBytes = 48;
  [[nodiscard]] std::string line() const;

  double seconds = 0;                 ///< since the ranks began to beat
  double write_seconds = 0;           ///< what its slowest recent write took
  double seconds_after_sigterm = -1;  ///< negative until it gets that signal
};

/// The folder of one run's heartbeat files, which are named after their hosts.
std::filesystem::path heartbeat_folder(const std::filesystem::path& output,
                                       const std::string& run_id);

/// In that folder once a rank has timed out. Its `presence` rows then replace the heartbeats, in
/// which it would look dead, since it ends the job itself.
inline constexpr const char* kTimedOutMarker = ".timed-out";
/// In that folder, health.sbatch lists the nodes on which Slurm lost a task.
inline constexpr const char* kLostNodesFile = ".lost";

/// For each host with a heartbeat, whether it lived until the job ended. A host counts as dead only
/// if a live one would have had the time to say otherwise.
std::map<std::string, bool> read_survivors(const std::filesystem::path& folder);

}  // namespace nbodymark
