#include "src/health/screened.hpp"

#include <utility>

namespace nbodymark {
namespace {

constexpr int kTrials = 5;
constexpr double kTrialSeconds = 0.25;

}  // namespace

ScreenedCheck::ScreenedCheck(const CheckContext& context, const Workers& workers,
                             std::vector<Processor> own, std::size_t bodies)
    : context_(context),
      workers_(workers),
      processors_(context.session.job.world.sum(std::uint64_t{own.size()})) {
  workers_.run("setting up the n-body copies", [&] {
    const auto most = static_cast<std::size_t>(workers_.ranks().max(static_cast<double>(bodies)));
    screening_ = make_screening(context.session, workers_.ranks(), std::move(own), most,
                                context.make_backends);
  });
}

RowCounts ScreenedCheck::planned_rows() const {
  return {{ResultKind::nbody, processors_ * kTrials * Screening::kRowsPerTrial}};
}

void ScreenedCheck::measure(const Suspects& suspects) {
  workers_.run("the n-body copies", [&] {
    if (seed_ == 0) start_from_new_bodies(kTrialSeconds);
    for (int done = 0; done < kTrials; ++done)
      record(context_, ResultKind::nbody, screening_->run_trial(++trial_), suspects);
  });
}

void ScreenedCheck::soak(double trial_seconds) {
  workers_.run("the n-body copies", [&] {
    start_from_new_bodies(std::max(trial_seconds, kTrialSeconds));
    // A lone processor has only its own other trial to be held against.
    for (int done = 0; done < (processors_ == 1 ? 2 : 1); ++done)
      record(context_, ResultKind::nbody, screening_->run_trial(++trial_), {});
  });
}

void ScreenedCheck::start_from_new_bodies(double trial_seconds) {
  const bool is_new_length = std::exchange(trial_seconds_, trial_seconds) != trial_seconds;
  screening_->prepare(++seed_, is_new_length ? std::optional(trial_seconds) : std::nullopt);
}

}  // namespace nbodymark
