#include "nbodymark/nbody/driver.hpp"

#include <map>
#include <utility>

#include "nbodymark/core/progress.hpp"
#include "nbodymark/nbody/agreement.hpp"
#include "nbodymark/nbody/precision.hpp"
#include "nbodymark/nbody/preflight.hpp"
#include "nbodymark/nbody/resume.hpp"
#include "nbodymark/nbody/rows.hpp"
#include "nbodymark/nbody/summary.hpp"
#include "nbodymark/schema/result_files.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

/// Runs groups of cases. Only the root, which is in every case, keeps and prints results.
class Driver {
 public:
  Driver(const Job& job, const NbodyOptions& options, const BodySource& source,
         const std::vector<CaseGroup>& groups)
      : job_(job),
        options_(options),
        source_(source),
        power_(job, options.sysfs),
        watchdog_(job, options.timeout_seconds, options.output),
        progress_(groups.size() * groups.at(0).size() * options.trials) {
    RunRecord record = describe_run(job);
    for (const Case& shape : groups[0]) shape.backend->describe(record);
    record.trial_length = trial_length(options);
    run_id_ = record.run_id;
    job.world.agree([&] {
      if (!job.world.is_root()) return;
      AppendFile::check(options.output, nbody_csv_header());
      earlier_.emplace(options);
      csv_ = open_result_files(options.output, nbody_csv_header(), record);
    });
  }

  /// Trials go round the cases, so that a machine's drift hits them alike.
  void run_group(const CaseGroup& group, bool last_group) {
    if (job_.world.is_root()) {
      progress_.show(fmt::format("N={} {}, {} case(s)", group[0].bodies,
                                 row_of(kPrecisions, group[0].precision).name, group.size()),
                     true);
    }
    std::vector<Agenda> agendas;
    for (const Case& shape : group) {
      agendas.push_back(
          prepare(shape, last_group && &shape == &group.back() && options_.save_state));
    }
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      for (std::size_t at = 0; at < group.size(); ++at) run_one(group[at], agendas[at], trial);
    }
    for (Agenda& agenda : agendas) {
      if (!agenda.rows.empty()) rows_.push_back(std::move(agenda.rows));
    }
  }

  ExitCode finish() {
    if (job_.world.is_root()) {
      progress_.erase();
      if (resumed_trials_ > 0)
        print_note(fmt::format("{} trial(s) are already in {}", resumed_trials_,
                               options_.output.string()));
    }
    if (!rows_.empty()) {
      fmt::print("{}Rows appended to {} as run {}.\n", format_summary(rows_, agreement_),
                 options_.output.string(), run_id_);
    }
    job_.world.broadcast(any_wrong_);
    return any_wrong_ ? ExitCode::wrong : ExitCode::ok;
  }

 private:
  struct Agenda {
    std::string wanted;  ///< by trial: y if the file lacks it, and otherwise n
    bool saves_state;
    Preparation preparation;
    std::vector<NbodyRow> rows;
  };

  Agenda prepare(const Case& shape, bool saves_state) {
    Agenda agenda{std::string(options_.trials, 'y'), saves_state};
    std::uint64_t steps = options_.steps.value_or(0);
    if (earlier_) {
      const EarlierTrials earlier = earlier_->of(blank_row(job_, options_, source_, shape));
      for (const std::uint64_t trial : earlier.trials) {
        if (trial <= options_.trials) agenda.wanted[trial - 1] = 'n';
      }
      if (earlier.steps > 0) steps = earlier.steps;
      if (earlier.any_wrong)
        print_error(fmt::format("an earlier trial of {} is wrong", shape.describe()));
      any_wrong_ = any_wrong_ || earlier.any_wrong;
    }
    job_.world.broadcast(agenda.wanted);
    job_.world.broadcast(steps);
    if (saves_state || agenda.wanted.find('y') != std::string::npos) {
      on_its_ranks(shape, [&](const CaseContext& context) {
        agenda.preparation = prepare_case(context, steps);
      });
    }
    return agenda;
  }

  /// A last trial that the file already has is run again for --save-state, and not recorded.
  void run_one(const Case& shape, Agenda& agenda, std::uint64_t trial) {
    const bool wanted = agenda.wanted[trial - 1] == 'y';
    const bool saves = agenda.saves_state && trial == options_.trials;
    if (job_.world.is_root())
      progress_.show(fmt::format("N={}, trial {}", shape.bodies, trial), false);
    progress_.advance();
    resumed_trials_ += wanted ? 0 : 1;
    if (!wanted && !saves) return;
    on_its_ranks(shape, [&](const CaseContext& context) {
      Measurement result = run_trial(context, agenda.preparation, trial);
      if (wanted && job_.world.is_root())
        agenda.rows.push_back(record(context, agenda.preparation, result, trial));
      any_wrong_ = any_wrong_ || !result.faults.empty();
      if (saves) save_state(context, result);
    });
  }

  void on_its_ranks(const Case& shape, const std::function<void(const CaseContext&)>& work) {
    if (!teams_.contains(shape.ranks))
      teams_.emplace(shape.ranks, job_.world.first_ranks(shape.ranks));
    watchdog_.watch("setting up " + shape.describe(), shape.ranks);
    job_.world.run_on_first(shape.ranks, [&] {
      const Communicator& ranks = teams_.at(shape.ranks).value();
      std::unique_ptr<Transport>& transport = transports_[{shape.backend, shape.ranks}];
      if (!transport && shape.backend->kind().distributed)
        transport = shape.backend->make_transport(ranks);
      work({job_, options_, source_, shape, ranks, transport.get(), power_, watchdog_});
    });
    watchdog_.watch("finishing " + shape.describe(), job_.world.size());
    job_.world.barrier();
  }

  NbodyRow record(const CaseContext& context, const Preparation& preparation, Measurement& result,
                  std::uint64_t trial) {
    agreement_.check(context.shape, preparation, result);
    NbodyRow row = make_row(context, preparation, result, trial, run_id_);

    for (const std::string& fault : result.faults) {
      progress_.erase();
      print_error(fmt::format("wrong result in trial {} of {}: {}", trial, context.shape.describe(),
                              fault));
    }
    csv_.value().append(csv_line(row));
    return row;
  }

  void save_state(const CaseContext& context, const Measurement& result) const {
    Bodies all(context.ranks.is_root() ? context.shape.bodies : 0);
    context.ranks.gather<Body>(result.bodies, all);
    if (!context.ranks.is_root()) return;
    const auto& path = options_.save_state.value();
    if (result.faults.empty()) {
      replace_file(path, format_body_file(all));
    } else {
      print_warning(
          fmt::format("{} is not written, because the last trial is wrong", path.string()));
    }
  }

  const Job& job_;
  const NbodyOptions& options_;
  const BodySource& source_;
  PowerReader power_;
  Watchdog watchdog_;
  Progress progress_;
  std::optional<EarlierRows> earlier_;  ///< on the root
  std::size_t resumed_trials_ = 0;
  std::string run_id_;
  std::optional<AppendFile> csv_;
  std::map<int, std::optional<Communicator>> teams_;  ///< the first k ranks, by k
  std::map<std::pair<const Backend*, int>, std::unique_ptr<Transport>> transports_;
  Agreement agreement_;
  std::vector<std::vector<NbodyRow>> rows_;  ///< by case
  bool any_wrong_ = false;
};

}  // namespace

ExitCode run_nbody(const Job& job, const NbodyOptions& options, const Backends& backends) {
  if (options.list) {
    const std::string text = describe_what_runs(job, backends);
    if (job.world.is_root()) fmt::print("{}\n{}", text, PowerReader(job, options.sysfs).describe());
    return ExitCode::ok;
  }
  const BodySource source = options.input ? BodySource(job.world, *options.input, options.columns)
                                          : BodySource(options.seed);
  const std::vector<CaseGroup> groups = plan_cases(job, backends, options, source.fixed_count());
  preflight(job, options, source, groups);

  Driver driver(job, options, source, groups);
  for (const CaseGroup& group : groups) driver.run_group(group, &group == &groups.back());
  return driver.finish();
}

}  // namespace nbodymark
