#pragma once

#include <vector>

#include "src/diagnose/inventory.hpp"

// Decides which run's measurement of each host counts.
namespace nbodymark {

/// Files that share their runs: the health job's three, or any other alone.
struct FileSet {
  std::string name;
  std::vector<Evidence> runs;  ///< that have selected rows of hosts, the latest first
};

std::vector<FileSet> runs_by_file_set(const Results& results, const Rules& limits);

/// What later runs have measured. It supersedes what an earlier run found.
class LaterRuns {
 public:
  /// Unless limits were given for all runs, a later run's own replace an earlier one's.
  explicit LaterRuns(bool has_given_limits) : has_given_limits_(has_given_limits) {}

  /// `run` must outlive this object.
  void add(const Evidence& run, const Diagnosis& diagnosis);

  [[nodiscard]] bool has_host(const std::string& name) const;
  /// Of a member of that distribution. A fault stands unless a later run did the same work, and
  /// either has a fault of its own there or is back at the earlier baseline.
  [[nodiscard]] bool supersede(const Finding& member, const Distribution& distribution);
  /// Of a finding of `earlier` that belongs to no distribution. Wrong results stand unless a later
  /// run did the same work beside a peer, since only a peer's hash shows them. A fault of a switch
  /// or the cluster stands until most of its hosts have been measured again.
  [[nodiscard]] bool supersede(const Finding& finding, const Diagnosis& earlier);

 private:
  struct Retest {
    Finding member;
    bool has_peer;
  };

  /// The best time of that link in the latest run that did that work on it.
  [[nodiscard]] Number retimed_us(const Finding& link, const Distribution& work);
  [[nodiscard]] bool has_rows_for(const Finding& finding);
  [[nodiscard]] const Retest* retest(const Distribution& work, const std::string& host,
                                     const std::string& part) const;

  std::set<std::pair<std::string, std::string>> hosts_;  ///< check and host, and "" for any check
  std::set<std::pair<std::string, std::string>> with_limits_;  ///< those of runs with limits
  bool has_given_limits_;
  std::map<Cells, Retest> retests_;  ///< the latest, by work, host and part
  inventory::LaterInventories inventories_;
  std::map<const HostSeries*, SubjectTrials> trials_;  ///< once a link has needed them
  std::vector<const Evidence*> runs_;
  std::vector<std::set<Subject>> pairs_;  ///< by run, once a link's finding has needed them
};

}  // namespace nbodymark
