#include "nbodymark/nbody/each_processor.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cpu/kernels.hpp"
#include "src/nbody/results/recorder.hpp"
#include "src/nbody/results/rows.hpp"
#include "src/nbody/run/trial_runner.hpp"

namespace nbodymark {
namespace {

NbodyOptions options_for_processors() {
  NbodyOptions options;
  options.each = Each::rank;
  options.integrator = row_named(integrators(), "leapfrog", "");
  options.warmup_steps = 1;
  return options;
}

class ProcessorCopies final : public EachProcessor {
 public:
  ProcessorCopies(Session& session, const Communicator& workers, const std::vector<Processor>& own,
                  std::size_t bodies, MakeBackends make_backends)
      : workers_(workers),
        backends_(make_backends(session.job)),
        runner_(session, workers, options_, source_),
        recorder_(session, options_, source_) {
    const bool on_gpu =
        workers.first_rank_where(!own.empty() && own[0].gpu_ordinal) < workers.size();
    const auto backend = std::ranges::find(backends_, (on_gpu ? kCudaBackend : kCpuBackend).name,
                                           [](const auto& one) { return one->kind().name; });
    for (const ForceKernel kernel : {ForceKernel::direct, ForceKernel::exact}) {
      add_case({.backend = backend->get(),
                .bodies = bodies,
                .precision = Precision::fp64,
                .kernel = kernel,
                .exchange = ExchangeKind::none,
                .ranks = 1,
                .threads = 1,
                .isa = on_gpu ? "" : cpu::available_isas().front(),
                .each = Each::rank},
               own);
    }
  }

  void change_bodies(double trial_seconds) override {
    source_ = BodySource(++seed_);
    const bool is_new_length =
        std::exchange(options_.trial_seconds, trial_seconds) != trial_seconds;
    for (KernelCase& one : cases_)
      runner_.prepare(one.copies, is_simulated() ? 1 : (is_new_length ? 0 : one.copies.steps));
  }

  void run_trials(int count, const std::function<bool(const NbodyRow&)>& is_kept) override {
    for (KernelCase& one : cases_) {
      for (NbodyRow& row : one.blank_rows) row.input = source_.identity();
      if (workers_.is_root())
        one.number = recorder_.open_case(one.copies.shape, one.blank_rows).case_number;
    }
    for (int done = 0; done < count; ++done) {
      ++trial_;
      for (const KernelCase& one : cases_) {
        std::vector<CopyResult> results = runner_.run_trial(one.copies, trial_);
        if (workers_.is_root()) recorder_.record(one.number, trial_, std::move(results), is_kept);
      }
    }
    recorder_.close_batch();
  }

  [[nodiscard]] std::map<int, std::string> gpu_errors() const override {
    return runner_.gpu_errors();
  }

 private:
  struct KernelCase {
    CaseCopies copies;
    std::vector<NbodyRow> blank_rows;  ///< in the order of the runner's results
    std::size_t number = 0;
  };

  void add_case(const Case& shape, const std::vector<Processor>& own) {
    KernelCase& added = cases_.emplace_back(KernelCase{{shape}});
    for (const Processor& processor : own) {
      Case& copy = added.copies.own.emplace_back(shape);
      copy.threads = std::max(1, static_cast<int>(processor.thread_cpus.size()));
      copy.thread_cpus = processor.thread_cpus;
      copy.gpu_ordinal = processor.gpu_ordinal;
      // The best guess and no timing, so that one kind of processor runs the same in every job.
      runner_.attempt(copy, [&] {
        const std::vector<std::string> names = shape.backend->candidates(copy, source_);
        if (!names.empty()) copy.variant = names.front();
      });
    }
    for (std::size_t turn = 0; turn < runner_.turns(added.copies); ++turn) {
      const Processor processor = turn < own.size() ? own[turn] : Processor{};
      const Case& copy = turn < own.size() ? added.copies.own[turn] : shape;
      const auto hosts = workers_.all_gather(processor.host);
      const auto names = workers_.all_gather(processor.copy);
      const auto devices =
          workers_.all_gather((is_simulated() ? kSimulatedDevice : "") + processor.device);
      const auto isas = workers_.all_gather(copy.isa);
      const auto threads = workers_.all_gather(copy.threads);
      const auto variants = workers_.all_gather(copy.variant);
      for (int at = 0; workers_.is_root() && at < workers_.size(); ++at) {
        if (names[at].empty()) continue;
        NbodyRow& row = added.blank_rows.emplace_back(
            blank_row(options_, source_, shape, {names[at], hosts[at], 1, devices[at]}));
        row.isa = isas[at];
        row.cpu_threads = threads[at];
        row.variant = variants[at];
      }
    }
  }

  Communicator workers_;
  Backends backends_;
  NbodyOptions options_ = options_for_processors();
  BodySource source_{1};
  TrialRunner runner_;
  TrialRecorder recorder_;
  std::vector<KernelCase> cases_;
  std::uint64_t seed_ = 0;
  std::uint64_t trial_ = 0;
};

}  // namespace

std::unique_ptr<EachProcessor> each_processor(Session& session, const Communicator& workers,
                                              const std::vector<Processor>& own, std::size_t bodies,
                                              MakeBackends make_backends) {
  return std::make_unique<ProcessorCopies>(session, workers, own, bodies, make_backends);
}

}  // namespace nbodymark
