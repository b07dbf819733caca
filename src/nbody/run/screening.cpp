#include "nbodymark/nbody/screening.hpp"

#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "src/nbody/results/corrections.hpp"
#include "src/nbody/results/rows.hpp"

namespace nbodymark {
namespace {

/// Keeps the cores of the processors that await their turn busy, since a host's supply and cooling
/// are only tried with all of them loaded.
std::vector<std::jthread> load_others(const std::vector<Processor>& own, std::size_t turn) {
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

class Screener final : public Screening {
 public:
  Screener(Session& session, const Communicator& workers, std::vector<Processor> own,
           std::size_t bodies, MakeBackends make_backends)
      : session_(session),
        workers_(workers),
        worker_ranks_(workers.all_gather(session.job.world.rank())),
        alone_(workers.split(workers.rank()).value()),
        own_(std::move(own)),
        backends_(make_backends(session.job)),
        power_(session.job, options_.sysfs) {
    options_.integrator = row_named(integrators(), "leapfrog", "");
    options_.warmup_steps = 1;
    const auto turns = static_cast<std::size_t>(workers.max(static_cast<double>(own_.size())));
    for (const ForceKernel kernel : {ForceKernel::direct, ForceKernel::exact}) {
      for (std::size_t turn = 0; turn < turns; ++turn) add_turn(turn, kernel, bodies);
    }
  }

  void prepare(std::uint64_t seed, std::optional<double> trial_seconds) override {
    source_ = BodySource(seed);
    polls_.clear();
    voters_.clear();
    if (trial_seconds) {
      options_.trial_seconds = *trial_seconds;
      steps_.clear();
    }
    const std::map<ForceKernel, std::uint64_t> kept = steps_;
    for (Turn& turn : turns_) {
      const ForceKernel kernel = turn.shape.kernel;
      const std::uint64_t given =
          kept.contains(kernel) ? kept.at(kernel) : (is_simulated() ? 1 : 0);
      take(turn, workers_.max(preparing_allowance_seconds(options_, turn.shape)),
           [&](const CaseContext& context) { turn.preparation = prepare_case(context, given); });
      // All take the slowest one's steps, so that their hashes can be compared.
      std::array fewest{turn.place < own_.size() ? static_cast<double>(turn.preparation.steps)
                                                 : HUGE_VAL};
      workers_.min(fewest);
      const auto steps = static_cast<std::uint64_t>(fewest[0]);
      steps_[kernel] = steps_.contains(kernel) ? std::min(steps_[kernel], steps) : steps;
      turn.lag_seconds = workers_.max(turn.preparation.quiet_seconds) + 4 * options_.trial_seconds;
    }
    for (Turn& turn : turns_) turn.preparation.steps = steps_.at(turn.shape.kernel);
  }

  std::vector<NbodyRow> run_trial(std::uint64_t trial) override {
    std::vector<Ballot> ballots;
    for (const Turn& turn : turns_) {
      TrialResult own;
      take(turn, turn.lag_seconds, [&](const CaseContext& context) {
        own = nbodymark::run_trial(context, turn.preparation, trial);
      });
      const auto preparations = workers_.all_gather(turn.preparation);
      const auto measurements = workers_.all_gather(own.measurement);
      const auto faults = workers_.all_gather(join(own.faults, "; "));
      for (const auto& [worker, blank] : turn.blank_rows) {
        ballots.push_back({blank, {preparations[worker], measurements[worker]}});
        if (!faults[worker].empty()) ballots.back().result.faults = {faults[worker]};
      }
    }
    outvote(ballots);
    correct_earlier_rows();
    std::vector<NbodyRow> rows;
    for (const Ballot& ballot : ballots) {
      NbodyRow& row = rows.emplace_back(ballot.blank);
      row.input = source_.identity();
      row.trial = trial;
      add_results(session_.job, options_, ballot.result, row);
      session_.stamped(row);
      if (ballot.poll != nullptr) voters_.push_back({row, ballot.poll, ballot.side});
      for (const std::string& fault : ballot.result.faults) {
        session_.report_wrong(
            fmt::format("wrong result in trial {} of the {} kernel on {}, from {}: {}", trial,
                        row.kernel, row.copy, row.input, fault));
      }
    }
    return rows;
  }

 private:
  /// One kernel, on the processor that each worker has at this place.
  struct Turn {
    std::size_t place;
    Case shape;
    std::map<int, NbodyRow> blank_rows;  ///< on the root, by worker
    Preparation preparation;
    double lag_seconds = 0;
  };

  struct Ballot {
    NbodyRow blank;
    CopyResult result;
    const Poll* poll = nullptr;  ///< null if it failed its own checks
    std::size_t side = 0;
  };

  struct Voter {
    NbodyRow row;
    const Poll* poll;
    std::size_t side;
  };

  void add_turn(std::size_t place, ForceKernel kernel, std::size_t bodies) {
    const Processor own = place < own_.size() ? own_[place] : Processor{};
    const bool on_gpu = workers_.first_rank_where(own.gpu_ordinal.has_value()) < workers_.size();
    const auto backend = std::ranges::find(backends_, (on_gpu ? kCudaBackend : kCpuBackend).name,
                                           [](const auto& one) { return one->kind().name; });
    Turn turn{place,
              {.backend = backend->get(),
               .bodies = bodies,
               .precision = Precision::fp64,
               .kernel = kernel,
               .exchange = ExchangeKind::none,
               .ranks = 1,
               .threads = std::max(1, static_cast<int>(own.thread_cpus.size())),
               .isa = on_gpu ? "" : cpu::available_isas().front(),
               .each = Each::rank,
               .thread_cpus = own.thread_cpus,
               .gpu_ordinal = own.gpu_ordinal}};
    // The best guess and no timing, so that one kind of processor runs the same in every job.
    if (place < own_.size()) {
      const std::vector<std::string> names = turn.shape.backend->candidates(turn.shape, source_);
      if (!names.empty()) turn.shape.variant = names.front();
    }
    const auto variants = workers_.all_gather(turn.shape.variant);
    const auto hosts = workers_.all_gather(own.host);
    const auto copies = workers_.all_gather(own.copy);
    const auto devices = workers_.all_gather((is_simulated() ? kSimulatedDevice : "") + own.device);
    const auto isas = workers_.all_gather(turn.shape.isa);
    const auto threads = workers_.all_gather(turn.shape.threads);
    for (int at = 0; workers_.is_root() && at < workers_.size(); ++at) {
      if (copies[at].empty()) continue;
      NbodyRow& row = turn.blank_rows[at] =
          blank_row(options_, source_, turn.shape, {copies[at], hosts[at], 1, devices[at]});
      row.isa = isas[at];
      row.variant = variants[at];
      row.cpu_threads = threads[at];
    }
    turns_.push_back(std::move(turn));
  }

  void take(const Turn& turn, double lag_seconds,
            const std::function<void(const CaseContext&)>& work) {
    // One that is stuck in its own work knows more, and needs this long to say so first.
    constexpr double kTimeToSpeakSeconds = 5;
    const Job& job = session_.job;
    workers_.barrier();
    const Stopwatch since_start;
    if (turn.place < own_.size()) {
      const std::vector<std::jthread> load = load_others(own_, turn.place);
      work({job, options_, source_, turn.shape, CaseRanks(job, Each::rank, 1), alone_, nullptr,
            power_, session_.watchdog});
    }
    // All give up at one moment, or those that finished late would count as silent.
    session_.watchdog.watch(
        "finishing " + turn.shape.describe(), worker_ranks_,
        std::max(0.0, lag_seconds - since_start.seconds()) + kTimeToSpeakSeconds);
    workers_.barrier();
  }

  /// Makers' estimates of 1/r differ, so only the exact kernel is compared across hardware.
  void outvote(std::vector<Ballot>& ballots) {
    for (Ballot& ballot : ballots) {
      if (!ballot.result.faults.empty()) continue;
      const NbodyRow& row = ballot.blank;
      const bool is_exact = row.kernel == row_of(kKernels, ForceKernel::exact).name;
      Poll& poll = polls_[is_exact ? ""
                                   : fmt::format("{} {} {} {}", row.device, row.isa,
                                                 row.cpu_threads, row.variant)];
      ballot.poll = &poll;
      ballot.side = poll.vote({format_hash(ballot.result.measurement.state_hash), row.copy});
    }
    for (Ballot& ballot : ballots) {
      const Poll::Side* other = ballot.poll ? ballot.poll->beaten_by(ballot.side) : nullptr;
      if (other == nullptr) continue;
      const Poll::Side& own = ballot.poll->sides()[ballot.side];
      ballot.result.faults.push_back(
          fmt::format("the state hash is {} in {} row(s), but {} in {}, first on {}", own.text,
                      own.votes, other->text, other->votes, other->witness));
    }
  }

  void correct_earlier_rows() {
    std::map<std::string, bool> changed;
    for (auto& [row, poll, side] : voters_) {
      const bool is_wrong = poll->beaten_by(side) != nullptr;
      if (is_wrong == row.is_wrong()) continue;
      row.status = is_wrong ? "wrong" : "ok";
      changed[row_identity(row)] = is_wrong;
    }
    correct_statuses(session_, changed);
  }

  Session& session_;
  Communicator workers_;
  std::vector<int> worker_ranks_;
  Communicator alone_;
  std::vector<Processor> own_;
  Backends backends_;
  NbodyOptions options_;
  BodySource source_{1};
  PowerReader power_;
  std::vector<Turn> turns_;
  std::map<ForceKernel, std::uint64_t> steps_;
  std::map<std::string, Poll> polls_;  ///< of these bodies, by what must agree
  std::vector<Voter> voters_;          ///< in those polls
};

}  // namespace

std::unique_ptr<Screening> make_screening(Session& session, const Communicator& workers,
                                          std::vector<Processor> own, std::size_t bodies,
                                          MakeBackends make_backends) {
  return std::make_unique<Screener>(session, workers, std::move(own), bodies, make_backends);
}

}  // namespace nbodymark
