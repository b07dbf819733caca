#pragma once

#include <vector>

#include "src/diagnose/evidence.hpp"

// Which run has the last word on each host.
namespace nbodymark {

/// Files that share their runs: the health job's three, or any other alone.
struct FileSet {
  std::string name;
  std::vector<Evidence> runs;  ///< that have selected rows of hosts, the latest first
};

std::vector<FileSet> runs_by_file_set(const Results& results, const Rules& limits);

/// What some later runs have measured, so that an earlier run's word on it no longer counts.
class LaterRuns {
 public:
  /// It must outlive this.
  void add(const Evidence& run);

  [[nodiscard]] bool has_host(const std::string& name) const;
  [[nodiscard]] bool supersede(const Finding& finding);

 private:
  std::set<std::pair<std::string, std::string>> hosts_;  ///< check and host, and "" for any check
  std::vector<const Evidence*> runs_;
  std::vector<std::set<Subject>> pairs_;  ///< by run, once a link's finding has needed them
};

}  // namespace nbodymark
