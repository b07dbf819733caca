#include "nbodymark/nbody/driver.hpp"

#include <map>
#include <utility>

#include "nbodymark/core/progress.hpp"
#include "nbodymark/nbody/precision.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/ledger.hpp"
#include "src/nbody/listing.hpp"
#include "src/nbody/preflight.hpp"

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
        copy_(ranks_of_copy(job, options.each)),
        power_(job, options.sysfs),
        watchdog_(job, options.timeout_seconds, options.output),
        progress_(groups.size() * groups.at(0).size() * options.trials) {
    RunRecord record = describe_run(job);
    for (const Case& shape : groups[0]) shape.backend->describe(record);
    record.trial_length = trial_length(options);
    job.world.agree([&] {
      if (job.world.is_root()) ledger_.emplace(job, options, source, record);
    });
  }

  /// Trials go round the cases, so that a machine's drift hits them alike.
  void run_group(const CaseGroup& group, bool last_group) {
    if (ledger_) {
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
  }

  ExitCode finish() {
    bool any_wrong = ledger_ && ledger_->any_wrong();
    if (ledger_) {
      progress_.erase();
      ledger_->print_summary();
    }
    job_.world.broadcast(any_wrong);
    return any_wrong ? ExitCode::wrong : ExitCode::ok;
  }

 private:
  struct Agenda {
    std::size_t case_number;
    bool saves_state;
    Ledger::Gaps gaps;
    Preparation preparation;
    double lag_seconds = 0;  ///< ample for one healthy copy's wait for another
  };

  Agenda prepare(const Case& shape, bool saves_state) {
    Agenda agenda{cases_opened_++, saves_state};
    const std::vector<Site> sites =
        sites_of(job_, shape.each, shape.ranks, shape.backend->device_name());
    if (ledger_) {
      progress_.erase();
      agenda.gaps = ledger_->open_case(shape, sites);
    }
    job_.world.broadcast(agenda.gaps.trials);
    job_.world.broadcast(agenda.gaps.steps);
    if (!saves_state && agenda.gaps.trials.find('y') == std::string::npos) return agenda;

    Preparation& own = agenda.preparation;
    on_its_ranks(shape, preparing_allowance_seconds(options_, shape),
                 [&](const CaseContext& context) {
                   own = prepare_case(context, options_.steps.value_or(agenda.gaps.steps));
                 });
    // Copies take the slowest one's steps, so that their hashes can be compared.
    std::array fewest_steps{own.steps > 0 ? static_cast<double>(own.steps) : HUGE_VAL};
    job_.world.min(fewest_steps);
    own.steps = static_cast<std::uint64_t>(fewest_steps[0]);
    agenda.lag_seconds = job_.world.max(own.quiet_seconds +
                                        4 * own.step_seconds *
                                            static_cast<double>(own.steps + options_.warmup_steps));
    return agenda;
  }

  /// A last trial that the file already has is run again for --save-state, and not recorded.
  void run_one(const Case& shape, const Agenda& agenda, std::uint64_t trial) {
    const bool saves = agenda.saves_state && trial == options_.trials;
    if (ledger_) progress_.show(fmt::format("N={}, trial {}", shape.bodies, trial), false);
    progress_.advance();
    if (agenda.gaps.trials[trial - 1] == 'n' && !saves) return;

    TrialResult own;
    Bodies all(saves && ledger_ ? shape.bodies : 0);
    on_its_ranks(shape, agenda.lag_seconds, [&](const CaseContext& context) {
      own = run_trial(context, agenda.preparation, trial);
      if (saves && context.crew.ranks.front() == 0) context.ranks.gather<Body>(own.bodies, all);
    });
    std::vector<CopyResult> results = collect(agenda.preparation, own);
    if (!ledger_) return;
    progress_.erase();
    ledger_->record(agenda.case_number, trial, results);
    if (saves) save_state(all, results.front());
  }

  /// A result for each copy.
  [[nodiscard]] std::vector<CopyResult> collect(const Preparation& preparation,
                                                const TrialResult& own) const {
    if (options_.each == Each::launch) return {{preparation, own.measurement, own.faults}};
    const std::vector<Preparation> preparations = job_.world.all_gather(preparation);
    const std::vector<Measurement> measurements = job_.world.all_gather(own.measurement);
    const std::vector<std::string> faults =
        job_.world.all_gather(copy_.is_root() ? join(own.faults, "; ") : "");

    std::vector<CopyResult> results;
    for (int rank = 0; rank < job_.world.size(); ++rank) {
      if (!leads_copy(job_, options_.each, rank)) continue;
      results.push_back({preparations[rank], measurements[rank]});
      if (!faults[rank].empty()) results.back().faults = {faults[rank]};
    }
    return results;
  }

  void on_its_ranks(const Case& shape, double lag_seconds,
                    const std::function<void(const CaseContext&)>& work) {
    if (!teams_.contains(shape.ranks)) teams_.emplace(shape.ranks, copy_.first_ranks(shape.ranks));
    const Crew crew(job_, shape.each, shape.ranks);
    watchdog_.watch("setting up " + shape.describe(), crew.ranks);
    copy_.run_on_first(shape.ranks, [&] {
      const Communicator& ranks = teams_.at(shape.ranks).value();
      std::unique_ptr<Transport>& transport = transports_[{shape.backend, shape.ranks}];
      if (!transport && shape.backend->kind().distributed)
        transport = shape.backend->make_transport(ranks);
      work({job_, options_, source_, shape, crew, ranks, transport.get(), power_, watchdog_});
    });
    if (shape.each == Each::launch) {
      watchdog_.watch("finishing " + shape.describe(), job_.world.size());
    } else {
      watchdog_.watch_regrouping("finishing " + shape.describe(), lag_seconds);
    }
    job_.world.barrier();
  }

  void save_state(const Bodies& bodies, const CopyResult& result) const {
    const auto& path = options_.save_state.value();
    if (result.faults.empty()) {
      replace_file(path, format_body_file(bodies));
    } else {
      print_warning(
          fmt::format("{} is not written, because the last trial is wrong", path.string()));
    }
  }

  const Job& job_;
  const NbodyOptions& options_;
  const BodySource& source_;
  Communicator copy_;
  PowerReader power_;
  Watchdog watchdog_;
  Progress progress_;
  std::optional<Ledger> ledger_;  ///< on the root
  std::size_t cases_opened_ = 0;
  std::map<int, std::optional<Communicator>> teams_;  ///< the copy's first k ranks, by k
  std::map<std::pair<const Backend*, int>, std::unique_ptr<Transport>> transports_;
};

}  // namespace

ExitCode run_nbody(const Job& job, const NbodyOptions& options, const Backends& backends) {
  if (options.list) {
    const std::string text = describe_what_runs(job, backends);
    if (job.world.is_root()) fmt::print("{}\n{}", text, PowerReader(job, options.sysfs).describe());
    return ExitCode::ok;
  }
  BodySource source = options.input ? BodySource(job.world, *options.input, options.columns)
                                    : BodySource(options.seed);
  const std::vector<CaseGroup> groups = plan_cases(job, backends, options, source.fixed_count());
  preflight(job, options, source, groups);
  source.share(job.world, leads_copy(job, options.each, job.world.rank()));

  Driver driver(job, options, source, groups);
  for (const CaseGroup& group : groups) driver.run_group(group, &group == &groups.back());
  return driver.finish();
}

}  // namespace nbodymark
