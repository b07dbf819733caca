#include "nbodymark/nbody/driver.hpp"

#include <map>
#include <utility>

#include "nbodymark/nbody/precision.hpp"
#include "src/nbody/results/recorder.hpp"
#include "src/nbody/results/saved_bodies.hpp"
#include "src/nbody/run/placement.hpp"
#include "src/nbody/run/preflight.hpp"
#include "src/nbody/run/variant_timing.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {
namespace {

/// Runs groups of cases. Only the root, which is in every case, keeps and prints results.
class Driver {
 public:
  /// Gives the cases their variants.
  Driver(Session& session, const NbodyOptions& options, const BodySource& source,
         std::vector<CaseGroup>& groups)
      : job_(session.job),
        watchdog_(session.watchdog),
        progress_(session.progress),
        options_(options),
        source_(source),
        copy_(ranks_of_copy(job_, options.each)),
        power_(job_, options.sysfs),
        saved_(session, options, source) {
    for (const Case& shape : groups.at(0)) {
      shape.backend->describe(session.record);
      sites_[{shape.backend, shape.ranks}] =
          sites_of(job_, shape.each, shape.ranks, shape.backend->device_name());
    }
    job_.world.agree([&] {
      if (!job_.world.is_root()) return;
      const std::filesystem::path& csv = options.session.output.value();
      watchdog_.alone("opening " + csv.string(), [&] {
        // A file that cannot take the rows is refused before anything is timed.
        const ResultWriter checked(csv, ResultKind::nbody, &watchdog_);
        recorder_.emplace(session, options, source);
      });
    });
    std::size_t cases = 0;
    std::uint64_t rows = 0;
    for (CaseGroup& group : groups) {
      for (Case& shape : group) choose_variant(shape, session.record);
      drop_repeats(group);
      cases += group.size();
      for (const Case& shape : group)
        rows += recorder_ ? recorder_->missing_rows(shape, sites(shape)) : 0;
    }
    session.record.trial_length = trial_length(options);
    session.record.planned_rows = rows;
    session.open(ResultKind::nbody, cases * options.trials);
  }

  /// Trials go round the cases, so that a machine's drift hits them alike.
  void run_group(const CaseGroup& group, bool last_group) {
    progress_.show(fmt::format("N={} {}, {} case(s)", group[0].bodies,
                               row_of(kPrecisions, group[0].precision).name, group.size()),
                   true);
    std::vector<PreparedCase> cases;
    for (std::size_t at = 0; at < group.size(); ++at) {
      cases.push_back(prepare(group[at], last_group && at + 1 == group.size()));
    }
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      for (std::size_t at = 0; at < group.size(); ++at) run_one(group[at], cases[at], trial);
    }
    const auto last_hash =
        recorder_ ? recorder_->agreed_hash(cases.back().case_number) : std::nullopt;
    progress_.erase();
    if (recorder_) recorder_->close_group();
    if (last_group && options_.snapshots) write_snapshots(group.back(), cases.back(), last_hash);
  }

  void print_summary(const std::string& placement) const {
    progress_.erase();
    if (recorder_) recorder_->print_summary(placement + saved_.summary());
  }

 private:
  struct PreparedCase {
    std::size_t case_number;
    bool is_last;  ///< which is the one whose bodies are saved
    MissingTrials missing;
    Preparation preparation;
    double lag_seconds = 0;  ///< ample for one healthy copy's wait for another
  };

  [[nodiscard]] const std::vector<Site>& sites(const Case& shape) const {
    return sites_.at({shape.backend, shape.ranks});
  }

  /// One for all ranks, whose messages depend on the kernel, and for all copies, whose hashes are
  /// compared.
  void choose_variant(Case& shape, RunRecord& record) {
    if (!shape.variant.empty()) return;
    std::string listed;
    job_.world.agree([&] {
      if (!recorder_) return;
      Case resumed = shape;
      recorder_->continue_earlier(resumed, sites(shape));
      listed = resumed.variant.empty() ? join(shape.backend->candidates(resumed, source_), " ")
                                       : resumed.variant;
    });
    job_.world.broadcast(listed);
    if (listed.empty()) return;
    const auto words = split(listed, ' ');
    const std::vector<std::string> names(words.begin(), words.end());
    std::size_t chosen = 0;
    if (names.size() > 1 && options_.variant != kModelVariant && !is_simulated()) {
      const std::vector<std::vector<double>> times = time_everywhere(shape, names);
      for (std::size_t at = 0; at < names.size(); ++at)
        record.variant_times[shape.describe()][names[at]] = times[at];
      chosen = fastest_candidate(times);
    }
    take_variant(shape, names[chosen]);
  }

  /// The slowest copy's times, on every rank.
  std::vector<std::vector<double>> time_everywhere(const Case& shape,
                                                   const std::vector<std::string>& names) {
    CandidateTimes times{{names.size(), std::vector<double>(kTimingRounds)}};
    on_its_ranks(shape, preparing_allowance_seconds(options_, shape),
                 [&](const CaseContext& context) { times = time_candidates(context, names); });
    job_.world.agree([&] {
      if (!times.fault.empty())
        throw Error(ExitCode::wrong, fmt::format("{}: {}", shape.describe(), times.fault));
    });
    for (std::vector<double>& rounds : times.seconds) job_.world.max(rounds);
    return times.seconds;
  }

  PreparedCase prepare(const Case& shape, bool is_last) {
    PreparedCase prepared{cases_opened_++, is_last};
    if (recorder_) {
      progress_.erase();
      prepared.missing = recorder_->open_case(shape, sites(shape));
    }
    job_.world.broadcast(prepared.missing.trials);
    job_.world.broadcast(prepared.missing.steps);
    const bool is_saved = is_last && (options_.save_state || options_.snapshots);
    if (!is_saved && prepared.missing.trials.find('y') == std::string::npos) return prepared;

    Preparation& own = prepared.preparation;
    on_its_ranks(shape, preparing_allowance_seconds(options_, shape),
                 [&](const CaseContext& context) {
                   own = prepare_case(context, options_.steps.value_or(prepared.missing.steps));
                 });
    // Copies take the slowest one's steps, so that their hashes can be compared.
    std::array fewest_steps{own.steps > 0 ? static_cast<double>(own.steps) : HUGE_VAL};
    job_.world.min(fewest_steps);
    own.steps = static_cast<std::uint64_t>(fewest_steps[0]);
    prepared.lag_seconds = job_.world.max(
        own.quiet_seconds +
        4 * own.step_seconds * static_cast<double>(own.steps + options_.warmup_steps));
    return prepared;
  }

  /// A last trial that the file already has is run again for --save-state, and not recorded.
  void run_one(const Case& shape, const PreparedCase& prepared, std::uint64_t trial) {
    const bool saves = prepared.is_last && options_.save_state && trial == options_.trials;
    progress_.show(fmt::format("N={}, trial {}", shape.bodies, trial), false);
    progress_.advance();
    if (prepared.missing.trials[trial - 1] == 'n' && !saves) return;

    TrialResult own;
    Bodies all(saves && recorder_ ? shape.bodies : 0);
    on_its_ranks(shape, prepared.lag_seconds, [&](const CaseContext& context) {
      own = run_trial(context, prepared.preparation, trial, saves);
      if (saves && context.case_ranks.ranks.front() == 0)
        context.ranks.gather<Body>(own.bodies, all);
    });
    std::vector<CopyResult> results = collect(prepared.preparation, own);
    if (!recorder_) return;
    progress_.erase();
    recorder_->record(prepared.case_number, trial, std::move(results));
    if (saves) saved_.write_state(all, prepared.preparation.steps, recorder_->last_is_right());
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
    if (!subgroups_.contains(shape.ranks))
      subgroups_.emplace(shape.ranks, copy_.first_ranks(shape.ranks));
    const CaseRanks case_ranks(job_, shape.each, shape.ranks);
    watchdog_.watch("setting up " + shape.describe(), case_ranks.ranks);
    watchdog_.run_on_first(copy_, shape.ranks, [&] {
      const Communicator& ranks = subgroups_.at(shape.ranks).value();
      std::unique_ptr<Transport>& transport = transports_[{shape.backend, shape.ranks}];
      if (!transport && shape.backend->kind().distributed)
        transport = shape.backend->make_transport(ranks);
      work({job_, options_, source_, shape, case_ranks, ranks, transport.get(), power_, watchdog_});
    });
    if (shape.each == Each::launch) {
      watchdog_.watch("finishing " + shape.describe(), job_.world.size());
    } else {
      watchdog_.watch_regrouping("finishing " + shape.describe(), lag_seconds);
    }
    job_.world.barrier();
  }

  void write_snapshots(const Case& shape, const PreparedCase& prepared,
                       const std::optional<std::string>& trials_hash) {
    const std::uint64_t steps = prepared.preparation.steps;
    job_.world.agree([&] { snapshot_interval(options_, shape.bodies, steps); });
    Snapshots files;
    on_its_ranks(shape, prepared.lag_seconds, [&](const CaseContext& context) {
      files = take_snapshots(context, prepared.preparation);
    });
    if (recorder_) saved_.write_snapshots(files, steps, trials_hash);
  }

  const Job& job_;
  Watchdog& watchdog_;
  Progress& progress_;
  const NbodyOptions& options_;
  const BodySource& source_;
  Communicator copy_;
  PowerReader power_;
  std::optional<TrialRecorder> recorder_;                              ///< on the root
  std::map<std::pair<const Backend*, int>, std::vector<Site>> sites_;  ///< by backend and ranks
  SavedBodies saved_;
  std::size_t cases_opened_ = 0;
  std::map<int, std::optional<Communicator>> subgroups_;  ///< the copy's first k ranks, by k
  std::map<std::pair<const Backend*, int>, std::unique_ptr<Transport>> transports_;
};

}  // namespace

void run_nbody(Session& session, NbodyOptions options, MakeBackends make_backends) {
  const Job& job = session.job;
  const Backends backends = make_backends(job);
  if (options.list) {
    const std::string text = describe_what_runs(job, backends);
    if (job.world.is_root()) print_now(text + '\n' + PowerReader(job, options.sysfs).describe());
    return;
  }
  BodySource source =
      options.input ? BodySource(job.world, session.watchdog, options) : BodySource(options.seed);
  std::vector<CaseGroup> groups = plan_cases(job, backends, options, source.fixed_count());
  preflight(job, options, source, groups);
  const std::string placement = check_placement(job, groups.at(0));
  source.share(job.world, leads_copy(job, options.each, job.world.rank()));

  Driver driver(session, options, source, groups);
  for (const CaseGroup& group : groups) driver.run_group(group, &group == &groups.back());
  driver.print_summary(placement);
}

}  // namespace nbodymark
