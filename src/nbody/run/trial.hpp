#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/session/watchdog.hpp"
#include "src/nbody/input/body_source.hpp"
#include "src/nbody/run/cases.hpp"
#include "src/nbody/run/trial_power.hpp"
#include "src/nbody/verify/close_passage.hpp"
#include "src/nbody/verify/totals.hpp"

namespace nbodymark {

struct KeptRun;

/// What a case runs with, on one of its ranks.
struct CaseContext {
  const Job& job;
  const NbodyOptions& options;
  const BodySource& source;
  const Case& shape;
  const CaseRanks& case_ranks;
  const Communicator& ranks;
  Transport* transport;
  PowerReader& power;
  Watchdog& watchdog;
};

/// What is found once for a case, before its trials.
struct Preparation {
  std::uint64_t steps = 0;
  /// The virial after one step, in the user's units. A trial of only that step finds it itself.
  double checksum = 0;
  double checksum_tolerance = 0;
  Energy initial_energy;
  ClosePassage passage;
  double step_seconds = 0;  ///< of the first step, which is cold
  /// A generous bound on a healthy wait between two steps, or for the checks.
  double quiet_seconds = 0;
};

struct Measurement {
  double seconds = 0;
  double transfer_seconds = 0;       ///< the mean over the ranks
  double wait_seconds = 0;           ///< the part of that which slower ranks caused
  int slowest_rank = 0;              ///< of the job
  std::optional<double> peak_flops;  ///< a second, of all the case's devices
  double flops_per_interaction = 0;
  TrialPower power;
  double force_error = 0;
  std::optional<double> energy_drift;
  std::uint64_t state_hash = 0;
};

struct TrialResult {
  Measurement measurement;
  std::vector<std::string> faults;  ///< checks that failed
};

/// How long prepare_case may take on a very slow core.
double preparing_allowance_seconds(const NbodyOptions& options, const Case& shape);

/// This and run_trial() are collective over the case's ranks. If `steps` is 0, it is calibrated.
Preparation prepare_case(const CaseContext& context, std::uint64_t steps);
/// Fills `kept`, if it is given, with what --save-state and --snapshots ask for.
TrialResult run_trial(const CaseContext& context, Preparation& preparation, std::uint64_t trial,
                      KeptRun* kept = nullptr);

/// Why that energy is too far from the initial one, if it is.
std::optional<std::string> energy_fault(const NbodyOptions& options, const Preparation& preparation,
                                        const Energy& energy);

}  // namespace nbodymark
