#include "src/health/processor_check.hpp"

#include <utility>

namespace nbodymark {
namespace {

constexpr int kTrials = 5;

}  // namespace

ProcessorCheck::ProcessorCheck(const CheckContext& context, const Workers& workers,
                               const std::vector<Processor>& own, std::size_t bodies,
                               double trial_seconds)
    : context_(context),
      workers_(workers),
      trial_seconds_(trial_seconds),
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
    if (!std::exchange(has_bodies_, true)) copies_->change_bodies(trial_seconds_);
    copies_->run_trials(kTrials, [&](const NbodyRow& row) {
      return suspects.keeps_rows_of(row.host, context_.ends);
    });
  });
}

void ProcessorCheck::soak(double trial_seconds) {
  workers_.run("the n-body copies", [&] {
    copies_->change_bodies(std::max(trial_seconds, trial_seconds_));
    // A lone processor can only be compared with another trial of its own.
    copies_->run_trials(processors_ == 1 ? 2 : 1, {});
  });
}

}  // namespace nbodymark
