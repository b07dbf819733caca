#pragma once

#include <string>

#include "nbodymark/nbody/options.hpp"
#include "src/nbody/results/snapshots.hpp"

namespace nbodymark {

/// Writes the files of --save-state and --snapshots, on the root, unless their run was wrong.
class SavedBodies {
 public:
  SavedBodies(Session& session, const NbodyOptions& options)
      : session_(session), options_(options) {}

  /// `steps` includes the warm-up.
  void write_state(const Bodies& bodies, std::uint64_t steps, bool is_right);
  void write_snapshots(const Snapshots& files, std::uint64_t steps);

  /// A line for each file that was written.
  [[nodiscard]] const std::string& summary() const { return summary_; }

 private:
  void write(const std::filesystem::path& path, std::string_view text) const;
  [[nodiscard]] std::string time_after(std::uint64_t steps) const;

  Session& session_;
  const NbodyOptions& options_;
  std::string summary_;
};

}  // namespace nbodymark
