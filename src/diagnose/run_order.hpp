#pragma once

#include <vector>

#include "src/diagnose/evidence.hpp"

// Decides which run's measurement of each host counts.
namespace nbodymark {

/// Files that share their runs: the health job's three, or any other alone.
struct FileSet {
  std::string name;
  std::vector<Evidence> runs;  ///< that have selected rows of hosts, the latest first
};

std::vector<FileSet> runs_by_file_set(const Results& results, const Rules& limits);

/// What later runs have measured. It supersedes an earlier run's findings.
class LaterRuns {
 public:
  /// `run` must outlive this object.
  void add(const Evidence& run);

  [[nodiscard]] bool has_host(const std::string& name) const;
  [[nodiscard]] bool supersede(const Finding& finding);

 private:
  std::set<std::pair<std::string, std::string>> hosts_;  ///< check and host, and "" for any check
  std::vector<const Evidence*> runs_;
  std::vector<std::set<Subject>> pairs_;  ///< by run, once a link's finding has needed them
};

}  // namespace nbodymark
