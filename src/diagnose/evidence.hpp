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

/// A host and its part or, in a link, two hosts; as numbers into Evidence::names.
using Subject = std::pair<int, int>;

struct Sample {
  Subject subject;
  double trial;
  RowIndex row;
  double value;
};

/// One figure in rows that did the same work on the same hardware. It is a metric's, or a limit's.
struct HostSeries {
  const HealthMetric* metric = nullptr;
  const Rule* rule = nullptr;
  std::string check;
  std::string device;
  std::string title;  ///< what tells it from the check's other series
  std::string scope;
  std::string rail;
  double bytes = 0;
  double gbs_at_one_us = 0;
  bool has_median_calls = false;
  std::vector<Sample> samples;
  std::vector<bool> has_rows;  ///< by name, even without the figure
};

struct Hash {
  std::string check;
  Subject subject;
  std::string hash;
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

  std::string run_id;
  Cells names;
  std::unordered_map<std::string, int> number_of_name;
  bool ranks_stand_in = true;

  std::deque<HostSeries> series;
  std::map<std::string, std::set<Subject>> wrong;   ///< by check
  std::map<std::string, std::vector<Hash>> hashes;  ///< by what must end in the same bits
  std::set<std::string> inputs;
  bool has_selected_rows = false;

  // Whatever --where says:
  std::map<std::string, std::vector<bool>> has_rows;  ///< by check, then by name
  std::map<int, bool> presence;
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

  /// The median that is held against a limit: of the trials that all had and, if that misses it,
  /// of those that only this one had.
  [[nodiscard]] double median_for(const Condition& bound, std::size_t at) const;
  [[nodiscard]] bool was_measured_again(std::size_t at) const {
    return trials[at].rates.size() > fewest_trials;
  }

  std::vector<Subject> subjects;
  std::vector<CopyTrials> trials;
  Rows first_rows;
  std::size_t fewest_trials = SIZE_MAX;
};

/// HOST of HOST:K, and any other name as it is.
std::string_view real_host(std::string_view name);

// Each adds its findings and distributions.
void judge_parts(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis);
void judge_hashes(const Evidence& evidence, Diagnosis& diagnosis);
void judge_links(const Evidence& evidence, const HostSeries& series, Diagnosis& diagnosis);
void judge_wrong_links(const Evidence& evidence, Diagnosis& diagnosis);
/// It adds the run's hosts too.
void judge_presence(const Evidence& evidence, Diagnosis& diagnosis);

/// As a finding of that rule.
void apply_limit(const Rule& rule, bool is_missed, Finding& finding);

/// A rule that the series meets by a margin: `share` of the usual figure, or less where a healthy
/// subject is near that.
std::string suggest_limit(const HostSeries& series, std::string_view column,
                          const std::vector<double>& medians, double share);

}  // namespace nbodymark
