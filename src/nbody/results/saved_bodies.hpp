#pragma once

#include <optional>
#include <string>

#include "nbodymark/nbody/options.hpp"
#include "src/nbody/results/snapshots.hpp"

namespace nbodymark {

/// Throws a usage error unless each file of --save-state and --snapshots is new, or is an earlier
/// one of its own kind.
void require_outputs_free(const NbodyOptions& options);

/// Writes the files of --save-state and --snapshots, on the root, unless their run was wrong.
class SavedBodies {
 public:
  SavedBodies(Session& session, const NbodyOptions& options, const BodySource& source)
      : session_(session), options_(options), units_(source.units()) {}

  /// `is_right` is the verdict on the trial that kept them.
  void write(const KeptRun& kept, std::uint64_t steps, bool is_right);

  /// A line for each file that was written.
  [[nodiscard]] const std::string& summary() const { return summary_; }

 private:
  void write_snapshots(const KeptRun& kept, std::uint64_t steps);
  void write_file(const std::filesystem::path& path, std::string_view text) const;
  [[nodiscard]] std::string time_after(std::uint64_t steps) const;

  Session& session_;
  const NbodyOptions& options_;
  std::optional<UnitSystem> units_;
  std::string summary_;
};

}  // namespace nbodymark
