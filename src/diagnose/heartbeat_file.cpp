#include "nbodymark/diagnose/heartbeat_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// A launcher that sends SIGKILL right behind SIGTERM leaves no rank this long.
constexpr double kShortestGraceSeconds = 0.1;
/// Well above the time between beats, and the time that a launcher takes to kill all ranks.
constexpr double kLongestSilenceSeconds = 10;

std::multimap<std::string, Beat> read_beats(const fs::path& folder) {
  std::multimap<std::string, Beat> beats;
  std::error_code ignored;
  if (fs::exists(folder / kTimedOutMarker, ignored)) return beats;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
    const std::string host = file.path().filename();
    if (host.starts_with('.')) continue;  // a marker, or what NFS keeps of a removed file
    std::ifstream stream(file.path());
    for (std::string line(Beat::kLineBytes, ' '); stream.read(line.data(), std::ssize(line));) {
      std::istringstream words(line);
      if (Beat beat; words >> beat.seconds >> beat.write_seconds >> beat.seconds_after_sigterm)
        beats.emplace(host, beat);
    }
  }
  return beats;
}

}  // namespace

std::string Beat::line() const {
  return fmt::format("{:15.3f} {:15.3f} {:15.3f}\n", seconds, write_seconds, seconds_after_sigterm);
}

fs::path heartbeat_folder(const fs::path& output, const std::string& run_id) {
  return output / ("heartbeats-" + run_id);
}

std::map<std::string, bool> read_survivors(const fs::path& folder) {
  const std::multimap<std::string, Beat> beats = read_beats(folder);
  std::vector<double> last_beats;
  std::vector<double> graces;  // how long ranks went on writing after SIGTERM
  double slowest_write = 0;
  for (const auto& [host, beat] : beats) {
    last_beats.push_back(beat.seconds);
    slowest_write = std::max(slowest_write, beat.write_seconds);
    if (beat.seconds_after_sigterm > 0)
      graces.push_back(beat.seconds_after_sigterm + beat.write_seconds);
  }
  if (beats.empty()) return {};
  // Not the latest beat, which may be that of a host that the launcher could not reach to kill.
  std::ranges::sort(last_beats);
  const double end = last_beats[last_beats.size() / 2];
  const double grace = graces.empty() ? 0 : percentile(graces, 50);

  std::map<std::string, bool> survivors;
  for (const auto& [host, beat] : beats) {
    // A live rank may have to finish one write before it begins the next.
    const bool had_time = grace > kShortestGraceSeconds + 2 * beat.write_seconds ||
                          end - beat.seconds > kLongestSilenceSeconds + 2 * slowest_write;
    survivors.try_emplace(host, true).first->second &= beat.seconds_after_sigterm >= 0 || !had_time;
  }
  return survivors;
}

}  // namespace nbodymark
