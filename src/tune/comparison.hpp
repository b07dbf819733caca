#pragma once

#include <map>
#include <random>
#include <set>
#include <span>

#include "nbodymark/results/profile.hpp"
#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/session/session.hpp"
#include "src/sweep/timing/timer.hpp"
#include "src/tune/judge.hpp"
#include "src/tune/multiplexer.hpp"

namespace nbodymark {

/// What all comparisons of one run share.
struct TuningContext {
  Session& session;
  SweepBackendKind& kind;
  std::string transport;
  std::uint64_t screening_rounds;
  std::span<const ProfiledRun> profiled;  ///< of --profile, on the root
  bool follows_profile = false;
};

/// Times and checks the candidates of one series, and writes their rows. Every call is collective
/// over the team, and gives all its ranks the same times.
class CandidateComparison {
 public:
  /// The default and the control come before `alternatives`. `option` is what the rows call a
  /// candidate.
  CandidateComparison(const TuningContext& context, const Communicator& team, Series series,
                      std::string option, std::vector<Candidate> alternatives);

  [[nodiscard]] TimeRounds time_rounds() {
    return [this](TuningStage stage, const std::vector<Entry>& entries) {
      return run(stage, entries);
    };
  }
  [[nodiscard]] const std::string& name_of(std::size_t candidate) const {
    return candidates_.at(candidate).name;
  }
  [[nodiscard]] bool was_wrong(std::size_t candidate) const { return wrong_.contains(candidate); }
  [[nodiscard]] const std::set<std::size_t>& refused() const { return refused_; }
  /// For each first-stage round, the time of the slower of default and control over the faster's.
  [[nodiscard]] const std::vector<double>& control_gaps() const { return control_gaps_; }

 private:
  std::vector<Times> run(TuningStage stage, const std::vector<Entry>& entries);
  /// Times one entry. Returns nothing if the library refuses it.
  std::optional<CallResult> visit(Entry entry, std::uint64_t calls);
  std::uint64_t calls_at(std::size_t size);
  CollectiveRow row_for(TuningStage stage, Entry entry, const CallResult& result);
  void report_wrong(Entry entry, const CallResult& result);

  const TuningContext& context_;
  const Communicator& team_;
  const Method asked_;
  Series series_;  ///< whose method changes with each visit
  std::string option_;
  std::vector<Candidate> candidates_;
  Multiplexer multiplexer_;
  SeriesTimer timer_;
  std::mt19937 random_;
  std::map<std::size_t, std::uint64_t> calls_;  ///< by size
  std::map<std::pair<TuningStage, Entry>, std::uint64_t> trials_;
  std::set<std::size_t> refused_;
  std::set<std::size_t> wrong_;
  std::vector<double> control_gaps_;
};

/// "Bcast of 1024 bytes on 4 ranks".
std::string describe_case(const Series& series, std::size_t size);

}  // namespace nbodymark
