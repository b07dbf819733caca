#include "src/health/processor_check.hpp"

#include <utility>

namespace nbodymark {
namespace {

constexpr int kTrials = 5;
constexpr double kTrialSeconds = 0.25;

}  // namespace

ProcessorCheck::ProcessorCheck(const CheckContext& context, const Workers& workers,
                               const std::vector<Processor>& own, std::size_t bodies)
    : context_(context),
      workers_(workers),
      processors_(context.session.job.world.sum(std::uint64_t{own.size()})) {
  workers_.run("setting up the n-body copies", [&] {
    const auto most = static_cast<std::size_t>(workers_.ranks().max(static_cast<double>(bodies)));
    copies_ = each_processor(context.session, workers_.ranks(), own, most, context.make_backends);
  });
}

RowCounts ProcessorCheck::planned_rows() const {
  return {{ResultKind::nbody, processors_ * kTrials * EachProcessor::kRowsPerTrial}};
}

void ProcessorCheck::measure(const Suspects& suspects) {
  workers_.run("the n-body copies", [&] {
    if (!std::exchange(has_bodies_, true)) copies_->change_bodies(kTrialSeconds);
    copies_->run_trials(kTrials, [&](const NbodyRow& row) {
      return suspects.keeps_rows_of(row.host, context_.ends);
    });
  });
}

void ProcessorCheck::soak(double trial_seconds) {
  workers_.run("the n-body copies", [&] {
    copies_->change_bodies(std::max(trial_seconds, kTrialSeconds));
    // A lone processor can only be compared with another trial of its own.
    copies_->run_trials(processors_ == 1 ? 2 : 1, {});
  });
}

}  // namespace nbodymark
