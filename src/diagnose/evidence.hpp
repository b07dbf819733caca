#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "nbodymark/diagnose/diagnosis.hpp"

// One run's rows of hosts, as the verdict needs them.
namespace nbodymark {

/// A host and its part, or the two hosts of a link, as indices into Evidence::names.
using Subject = std::pair<int, int>;

struct Sample {
  Subject subject;
  double trial;
  RowIndex row;
  double value;
  /// Of a link that was timed in one direction. Once both are folded into one sample, it is the
  /// host that sends clearly worse than the other, if one does.
  int sender = -1;
};

/// The values of one health metric or limit, from rows that did the same work on the same hardware.
struct HostSeries {
  const HealthMetric* metric = nullptr;
  const Rule* rule = nullptr;
  std::string check;
  std::string device;
  std::string title;  ///< distinguishes it from the check's other series
  std::string scope;
  std::string rail;
  double bytes = 0;
  double gbs_at_one_us = 0;
  bool has_median_calls = false;
  std::vector<Sample> samples;
  std::vector<bool> has_rows;  ///< by name, even if the rows lack this value
};

struct Hash {
  std::string check;
  Subject subject;
  std::string hash;
};

/// One row of the inventory.
struct InventoryReading {
  Subject subject;
  std::string item;
  std::string reading;
  double trial;
};

struct SubjectTrials;

struct Evidence {
  int number_of(const std::string& name);
  /// Where there are several hosts, the K of a copy HOST:K is a part, and no host of its own.
  [[nodiscard]] std::string host(int number) const;
  [[nodiscard]] Finding finding(const std::string& check, Subject subject) const;
  /// Whether the trials span enough time to show a trend, as repeats of a suspect do not.
  [[nodiscard]] bool is_soak(const SubjectTrials& all) const;

  [[nodiscard]] std::set<Subject> timed_pairs() const;

  /// From the topology file or the run record; empty if neither tells.
  [[nodiscard]] std::string switch_of(int name) const;

  std::string run_id;
  const Run* run = nullptr;
  const SlurmTopology* topology = nullptr;
  Cells names;
  std::unordered_map<std::string, int> number_of_name;
  bool ranks_stand_in = true;

  std::deque<HostSeries> series;
  std::map<std::string, std::set<Subject>> wrong;   ///< by check
  std::map<std::string, std::vector<Hash>> hashes;  ///< by what must end in the same bits
  std::map<std::pair<std::string, Subject>, std::string> errors;  ///< that wrong probes reported
  std::vector<InventoryReading> inventory;
  std::set<std::string> inputs;
  bool has_selected_rows = false;

  // These ignore --where.
  std::map<std::string, std::vector<bool>> has_rows;  ///< by check, then by name
  std::map<int, bool> presence;
  bool had_limits = false;
  std::size_t failed_rows = 0;
  std::span<const HostRecord> recorded_hosts;
  Cells incompleteness;
};

/// Adds a file's rows of hosts and pairs to the evidence of their runs.
void gather_evidence(const Results& results, const ResultFile& file, const Rules& limits,
                     std::map<std::size_t, Evidence>& by_run);

/// Each subject's values, the earliest first.
struct SubjectTrials {
  explicit SubjectTrials(std::vector<Sample> samples);

  /// The median to compare with a limit. It uses the trials that all subjects had or, if those miss
  /// the limit, this subject's extra trials.
  [[nodiscard]] double median_for(const Condition& bound, std::size_t at) const;
  [[nodiscard]] bool was_measured_again(std::size_t at) const {
    return trials[at].rates.size() > fewest_trials;
  }

  std::vector<Subject> subjects;
  std::vector<CopyTrials> trials;
  Rows first_rows;
  std::vector<int> slow_senders;  ///< see Sample::sender
  std::size_t fewest_trials = SIZE_MAX;
};

// Each adds its findings and distributions.
void judge_parts(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis);
void judge_hashes(const Evidence& evidence, Diagnosis& diagnosis);
void judge_links(const Evidence& evidence, Diagnosis& diagnosis);
/// This one comes last, since it also explains the findings of the others.
void judge_inventory(const Evidence& evidence, Diagnosis& diagnosis);
/// This one also adds the run's hosts.
void judge_presence(const Evidence& evidence, Diagnosis& diagnosis);

/// Adds the rule's limit to the finding and, if it is missed, the verdict and the cause.
void apply_limit(const Rule& rule, bool is_missed, Finding& finding);

/// A rule that the series meets with a margin: `share` of the median, or less if a healthy subject
/// is close to that.
std::string suggest_limit(const HostSeries& series, std::string_view column,
                          const std::vector<double>& medians, double share);

inline bool picks_hosts(const ColumnFilter& filter) {
  return is_among(filter.column, "host copy host_a host_b");
}

}  // namespace nbodymark
