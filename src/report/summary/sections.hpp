#pragma once

#include <array>
#include <map>
#include <vector>

#include "nbodymark/diagnose/diagnosis.hpp"
#include "src/report/summary/scaling.hpp"

namespace nbodymark {

/// Whether a case meets the requirements.
struct Outcome {
  [[nodiscard]] std::string text() const;

  bool is_judged = false;  ///< some requirement applies to it
  Cells misses;
};

/// Each case's median, interval and speed-up. `outcomes` are by case, or empty.
Section case_table(const Cases& cases, const CaseList& listed, const Scaling& scaling,
                   const std::vector<Outcome>& outcomes = {});
CaseList every_case(const Cases& cases);

void warn_of_noise(const Cases& cases, Messages& messages);

/// A row for each point of the strong and the weak scaling curves.
Section scaling_table(const Cases& cases, const Scaling& scaling, Showing showing);

/// If there are profiles, adds the headline and the table `calls` of the last one.
void add_profile_summary(const Results& results, Document& document, Messages& messages);

/// The keys that tell hosts apart, if there are too many hosts to give each its own lines.
Cells keys_to_merge(const std::optional<Diagnosis>& diagnosis);

using Curve = std::map<double, const ResultCase*>;  ///< by size

/// Each collective's cases, where it has three sizes or more.
std::vector<Curve> message_curves(const Cases& cases);

/// For each pair of n-body backends, each at its best, the N at which the lead changes.
Section crossovers(const Cases& cases);

/// time = latency + bytes / bandwidth. It fits the slowest rank's time where the rows have it and
/// no metric was asked for.
Section latency_fits(const Cases& cases);

/// Trials far from their case's median, the slow hosts and links of the diagnosis, and message
/// sizes that are far slower than their neighbours.
Section outliers(const Cases& cases, const std::optional<Diagnosis>& diagnosis);

/// `changes`: where a case's level moved. `history`: each run of the cases that have five or more,
/// in the order of time; if those are over `most_listed`, only each case's latest.
std::array<Section, 2> over_time(const Cases& cases, std::size_t most_listed);

}  // namespace nbodymark
