#include "src/nbody/run/variant_timing.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "src/nbody/run/case_run.hpp"
#include "src/nbody/run/variants.hpp"
#include "src/nbody/verify/force_check.hpp"

namespace nbodymark {
namespace {

/// Of the trials' time. The rest of the tenth is for setting up and for the force checks.
constexpr double kShareOfTrials = 0.06;
/// A turn is one candidate's part of a round. A longer one would tell no more.
constexpr double kAmpleTurnSeconds = 0.02;
constexpr double kShortestTurnSeconds = 0.002;
/// At the start, so that the clocks have risen.
constexpr double kSpinUpTurns = 10;
/// On a rank. The slowest GPUs take a turn for the forces of as many.
constexpr std::size_t kFewBodies = 4096;

/// The system that is timed: the case's own, or a smaller sphere.
struct Sample {
  std::size_t bodies;
  NbodyOptions options;
  double turn_seconds = 0;
};

class Contender {
 public:
  Contender(const CaseContext& own, const Sample& sample, const std::string& name)
      : shape_(shape_of(own.shape, sample, name)),
        sphere_(own.options.seed),
        ranks_(own.ranks),
        run_({own.job, sample.options, sample.bodies == own.shape.bodies ? own.source : sphere_,
              shape_, own.case_ranks, own.ranks, own.transport, own.power, own.watchdog}) {}

  ForceCheck check() {
    return check_forces(ranks_, shape_.partition(), run_.simulation.snapshot(),
                        run_.units.physics(), 0);
  }

  /// Times as many steps as should fill `seconds` by the last time, and at least one.
  double step_seconds(double seconds) {
    const double steps = std::max(1.0, std::floor(seconds / step_seconds_));
    run_.with_step([&](const Device::Action& step) {
      step_seconds_ =
          probe_steps(ranks_, *run_.device, step, static_cast<std::uint64_t>(steps)) / steps;
    });
    return step_seconds_;
  }

 private:
  static Case shape_of(Case shape, const Sample& sample, const std::string& name) {
    shape.bodies = sample.bodies;
    take_variant(shape, name);
    return shape;
  }

  Case shape_;
  BodySource sphere_;
  const Communicator& ranks_;
  CaseRun run_;
  double step_seconds_ = HUGE_VAL;
};

double trials_seconds(const NbodyOptions& options, double step_seconds) {
  const double timed = options.steps ? static_cast<double>(*options.steps) * step_seconds
                                     : std::max(options.trial_seconds, step_seconds);
  return static_cast<double>(options.trials) *
         (timed + static_cast<double>(options.warmup_steps) * step_seconds);
}

/// Doubles the bodies while one evaluation of their forces fits a turn.
Sample choose_sample(const CaseContext& context, const std::vector<std::string>& names) {
  const std::size_t all_bodies = context.shape.bodies;
  const int evaluations = context.options.integrator.evaluations_per_step;
  const double turns = kSpinUpTurns + static_cast<double>(kTimingRounds * names.size());
  int halvings = 0;
  while ((all_bodies >> halvings) > kFewBodies * context.shape.ranks) ++halvings;

  Sample sample{.options = context.options};
  sample.options.integrator = row_named(integrators(), "leapfrog", "");
  for (;; --halvings) {
    sample.bodies = all_bodies >> halvings;
    // The softening and time step of a file's bodies may be absurd for a sphere.
    sample.options.physics = halvings > 0 ? Physics() : context.options.physics;
    Contender first(context, sample, names.front());
    first.step_seconds(0);  // which is cold
    const double seconds = first.step_seconds(0);
    const double whole_step_seconds = std::ldexp(evaluations * seconds, 2 * halvings);
    sample.turn_seconds =
        std::max(kShortestTurnSeconds,
                 kShareOfTrials * trials_seconds(context.options, whole_step_seconds) / turns);
    if (halvings > 0 && 4 * seconds <= sample.turn_seconds) continue;
    // Where kernel launches are much of a step's cost, the integrator matters.
    if (whole_step_seconds <= sample.turn_seconds)
      sample.options.integrator = context.options.integrator;
    sample.turn_seconds = std::min(sample.turn_seconds, kAmpleTurnSeconds);
    return sample;
  }
}

}  // namespace

CandidateTimes time_candidates(const CaseContext& context, const std::vector<std::string>& names) {
  context.watchdog.watch("timing the variants of " + context.shape.describe(),
                         context.case_ranks.ranks,
                         preparing_allowance_seconds(context.options, context.shape));
  const Sample sample = choose_sample(context, names);
  std::deque<Contender> contenders;
  for (const std::string& name : names) {
    Contender& added = contenders.emplace_back(context, sample, name);
    if (const auto miss = added.check().worst_miss) {
      return {.fault = fmt::format("variant {} gives wrong forces on {}: body {} of {} is off by "
                                   "{:.1e} where rounding allows {:.1e}",
                                   name, context.job.describe(context.case_ranks.ranks[miss->rank]),
                                   miss->body + 1, sample.bodies, miss->error, miss->tolerance)};
    }
    added.step_seconds(0);
  }
  contenders.front().step_seconds(kSpinUpTurns * sample.turn_seconds);

  const auto bodies = static_cast<double>(sample.bodies);
  const double interactions =
      sample.options.integrator.evaluations_per_step * bodies * (bodies - 1);
  CandidateTimes times{std::vector<std::vector<double>>(names.size())};
  for (std::size_t round = 0; round < kTimingRounds; ++round) {
    for (std::size_t at = 0; at < names.size(); ++at)
      times.seconds[at].push_back(contenders[at].step_seconds(sample.turn_seconds) / interactions);
  }
  return times;
}

}  // namespace nbodymark
