#include "src/nbody/run/trial_runner.hpp"

#include <algorithm>
#include <thread>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/gpu/device_error.hpp"

namespace nbodymark {
namespace {

/// Keeps the cores of the copies that await their turn busy, since a host's supply and cooling are
/// only tried with all of them loaded.
std::vector<std::jthread> load_others(const std::vector<Case>& own, std::size_t turn) {
  const cpu::Kernels kernels = cpu::kernels_for(cpu::available_isas().front(), Precision::fp64);
  std::vector<std::jthread> threads;
  for (std::size_t at = 0; at < own.size(); ++at) {
    if (at == turn) continue;
    for (const CpuSet& cpus : own[at].thread_cpus) {
      threads.emplace_back([kernels, cpus](const std::stop_token& stop) {
        bind_thread(cpus);
        while (!stop.stop_requested()) kernels.issue_multiply_adds(1);
      });
    }
  }
  return threads;
}

}  // namespace

TrialRunner::TrialRunner(Session& session, const Communicator& workers, const NbodyOptions& options,
                         const BodySource& source)
    : session_(session),
      workers_(workers),
      worker_ranks_(workers.all_gather(session.job.world.rank())),
      options_(options),
      source_(source),
      copy_(workers.split(leader_of(session.job, options.each, session.job.world.rank())).value()),
      power_(session.job, options.sysfs) {}

std::size_t TrialRunner::turns(const CaseCopies& copies) const {
  return static_cast<std::size_t>(workers_.max(static_cast<double>(copies.own.size())));
}

void TrialRunner::prepare(CaseCopies& copies, std::uint64_t steps) {
  const double allowance_seconds =
      workers_.max(preparing_allowance_seconds(options_, copies.shape));
  copies.preparations.assign(copies.own.size(), {});
  for (std::size_t turn = 0, count = turns(copies); turn < count; ++turn) {
    take_turn(copies, turn, allowance_seconds, [&](const CaseContext& context) {
      copies.preparations[turn] = prepare_case(context, steps);
    });
  }
  std::array fewest_steps{HUGE_VAL};
  for (const Preparation& own : copies.preparations) {
    if (own.steps > 0) fewest_steps[0] = std::min(fewest_steps[0], static_cast<double>(own.steps));
  }
  workers_.min(fewest_steps);
  // If every GPU has failed, there is no count.
  copies.steps = fewest_steps[0] < HUGE_VAL ? static_cast<std::uint64_t>(fewest_steps[0]) : 1;
  double lag_seconds = 0;
  for (Preparation& own : copies.preparations) {
    own.steps = copies.steps;
    lag_seconds =
        std::max(lag_seconds,
                 own.quiet_seconds +
                     4 * own.step_seconds * static_cast<double>(own.steps + options_.warmup_steps));
  }
  copies.lag_seconds = workers_.max(lag_seconds);
}

std::vector<CopyResult> TrialRunner::run_trial(const CaseCopies& copies, std::uint64_t trial,
                                               KeptRun* kept) {
  std::vector<CopyResult> results;
  for (std::size_t turn = 0, count = turns(copies); turn < count; ++turn) {
    Preparation preparation;
    TrialResult own;
    const bool has_gpu = turn < copies.own.size() && copies.own[turn].gpu_ordinal;
    if (has_gpu) preparation = copies.preparations[turn];  // which keeps its place if it fails
    take_turn(copies, turn, copies.lag_seconds, [&](const CaseContext& context) {
      preparation = copies.preparations[turn];
      own = nbodymark::run_trial(context, preparation, trial, turn == 0 ? kept : nullptr);
    });
    if (options_.each == Each::none) return {{preparation, own.measurement, own.faults}};
    const auto preparations = workers_.all_gather(copy_.is_root() ? preparation : Preparation());
    const auto measurements = workers_.all_gather(own.measurement);
    const auto faults = workers_.all_gather(copy_.is_root() ? join(own.faults, "; ") : "");
    const auto has_failed = workers_.all_gather(
        has_gpu && gpu_errors_.contains(copies.own[turn].gpu_ordinal.value()) ? 1 : 0);
    for (int at = 0; at < workers_.size(); ++at) {
      if (preparations[at].steps == 0) continue;  // that rank leads no copy in this turn
      results.push_back({preparations[at], measurements[at], {}, has_failed[at] != 0});
      if (!faults[at].empty()) results.back().faults = {faults[at]};
    }
  }
  return results;
}

void TrialRunner::take_turn(const CaseCopies& copies, std::size_t turn, double lag_seconds,
                            const std::function<void(const CaseContext&)>& work) {
  with_gpus_loaded(copies.own, turn, [&] {
    if (turn >= copies.own.size())
      return on_its_ranks(copies.shape, lag_seconds, [](const CaseContext&) {});
    on_its_ranks(copies.own[turn], lag_seconds, [&](const CaseContext& context) {
      const std::vector<std::jthread> load = load_others(copies.own, turn);
      attempt(copies.own[turn], [&] { work(context); });
    });
  });
}

void TrialRunner::attempt(const Case& copy, const std::function<void()>& work) {
  if (!copy.gpu_ordinal) return work();
  if (gpu_errors_.contains(*copy.gpu_ordinal)) return;
  if (const std::string error = gpu::device_error_of(work); !error.empty())
    gpu_errors_[*copy.gpu_ordinal] = error;
}

void TrialRunner::with_gpus_loaded(const std::vector<Case>& own, std::size_t turn,
                                   const std::function<void()>& work) {
  std::map<int, std::string> errors;
  {
    std::vector<std::jthread> threads;
    for (std::size_t at = 0; at < own.size(); ++at) {
      const std::optional<int> ordinal = own[at].gpu_ordinal;
      if (at == turn || !ordinal || gpu_errors_.contains(*ordinal)) continue;
      threads.emplace_back(
          [&copy = own[at], &error = errors[*ordinal]](const std::stop_token& stop) {
            error = gpu::device_error_of([&] { copy.backend->keep_busy(copy, stop); });
          });
    }
    work();
    for (std::jthread& thread : threads) thread.request_stop();
  }
  std::erase_if(errors, [](const auto& entry) { return entry.second.empty(); });
  gpu_errors_.merge(errors);
}

void TrialRunner::on_its_ranks(const Case& shape, double lag_seconds,
                               const std::function<void(const CaseContext&)>& work) {
  // A copy that is stuck in its own work knows more, and needs this long to say so first.
  constexpr double kTimeToSpeakSeconds = 5;
  Watchdog& watchdog = session_.watchdog;
  if (!subgroups_.contains(shape.ranks))
    subgroups_.emplace(shape.ranks, copy_.first_ranks(shape.ranks));
  const CaseRanks case_ranks(session_.job, shape.each, shape.ranks);
  const Stopwatch since_start;
  watchdog.watch("setting up " + shape.describe(), case_ranks.ranks);
  watchdog.run_on_first(copy_, shape.ranks, [&] {
    const Communicator& ranks = subgroups_.at(shape.ranks).value();
    std::unique_ptr<Transport>& transport = transports_[{shape.backend, shape.ranks}];
    if (!transport && shape.backend->kind().distributed)
      transport = shape.backend->make_transport(ranks);
    work({session_.job, options_, source_, shape, case_ranks, ranks, transport.get(), power_,
          watchdog});
  });
  // All give up at one moment, or those that finished late would count as silent.
  const double left_seconds = std::max(0.0, lag_seconds - since_start.seconds());
  watchdog.watch("finishing " + shape.describe(), worker_ranks_,
                 shape.each == Each::none ? 0 : left_seconds + kTimeToSpeakSeconds);
  workers_.barrier();
}

}  // namespace nbodymark
