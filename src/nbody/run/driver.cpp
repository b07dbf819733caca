#include "nbodymark/nbody/driver.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "nbodymark/nbody/precision.hpp"
#include "src/nbody/results/recorder.hpp"
#include "src/nbody/results/rows.hpp"
#include "src/nbody/results/saved_bodies.hpp"
#include "src/nbody/run/placement.hpp"
#include "src/nbody/run/preflight.hpp"
#include "src/nbody/run/trial_runner.hpp"
#include "src/nbody/run/variant_timing.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {
namespace {

/// Cases whose trials take turns.
using Batch = std::vector<Case>;

/// Cases that will be compared run together: those with one N, or all those of a study.
std::vector<Batch> batches_of(const std::vector<CaseGroup>& groups, const NbodyOptions& options) {
  std::vector<Batch> batches;
  for (const CaseGroup& group : groups) {
    if (batches.empty() ||
        (options.scalings.empty() && batches.back()[0].bodies != group[0].bodies))
      batches.emplace_back();
    batches.back().insert(batches.back().end(), group.begin(), group.end());
  }
  return batches;
}

/// Runs batches of cases. Only the root, which is in every case, keeps and prints results.
class Driver {
 public:
  /// Gives the cases their variants.
  Driver(Session& session, const NbodyOptions& options, const BodySource& source,
         std::vector<CaseGroup>& groups)
      : job_(session.job),
        progress_(session.progress),
        options_(options),
        source_(source),
        runner_(session, job_.world, options, source),
        saved_(session, options, source) {
    for (const CaseGroup& group : groups) {
      for (const Case& shape : group) {
        if (sites_.contains({shape.backend, shape.ranks})) continue;
        shape.backend->describe(session.record);
        sites_[{shape.backend, shape.ranks}] =
            sites_of(job_, shape.each, shape.ranks, shape.backend->device_name());
      }
    }
    job_.world.agree([&] {
      if (!job_.world.is_root()) return;
      const std::filesystem::path& csv = options.session.output.value();
      session.watchdog.alone("opening " + csv.string(), [&] {
        // A file that cannot take the rows is refused before anything is timed.
        const ResultWriter checked(csv, ResultKind::nbody);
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
  void run_batch(const Batch& batch, bool is_last) {
    const auto [least, most] = std::ranges::minmax(batch, {}, &Case::bodies);
    progress_.show(fmt::format("N={}{}, {}", least.bodies,
                               most.bodies > least.bodies ? fmt::format(" to {}", most.bodies) : "",
                               counted(batch.size(), "case")),
                   true);
    std::vector<PreparedCase> cases;
    for (const Case& shape : batch)
      cases.push_back(prepare(shape, is_last && &shape == &batch.back()));
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      for (const PreparedCase& prepared : cases) run_one(prepared, trial);
    }
    progress_.erase();
    if (recorder_) recorder_->close_batch();
  }

  void print_summary(const std::string& placement) const {
    progress_.erase();
    if (recorder_) recorder_->print_summary(placement + saved_.summary());
  }

 private:
  struct PreparedCase {
    CaseCopies copies;
    bool is_saved;  ///< by --save-state or --snapshots
    MissingTrials missing;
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
    runner_.on_its_ranks(
        shape, preparing_allowance_seconds(options_, shape),
        [&](const CaseContext& context) { times = time_candidates(context, names); });
    job_.world.agree([&] {
      if (!times.fault.empty())
        throw Error(ExitCode::wrong, fmt::format("{}: {}", shape.describe(), times.fault));
    });
    for (std::vector<double>& rounds : times.seconds) job_.world.max(rounds);
    return times.seconds;
  }

  PreparedCase prepare(const Case& shape, bool is_last) {
    PreparedCase prepared{{shape, {shape}}, is_last && options_.saves_bodies()};
    if (recorder_) {
      progress_.erase();
      std::vector<NbodyRow> blank_rows;
      for (const Site& site : sites(shape))
        blank_rows.push_back(blank_row(options_, source_, shape, site));
      prepared.missing = recorder_->open_case(shape, blank_rows);
    }
    job_.world.broadcast(prepared.missing.trials);
    job_.world.broadcast(prepared.missing.steps);
    if (prepared.is_saved || prepared.missing.trials.find('y') != std::string::npos)
      runner_.prepare(prepared.copies, options_.steps.value_or(prepared.missing.steps));
    if (prepared.is_saved && options_.snapshots)
      job_.world.agree([&] { snapshot_interval(options_, shape.bodies, prepared.copies.steps); });
    return prepared;
  }

  /// A last trial that the file already has is run again to save its bodies, and not recorded.
  void run_one(const PreparedCase& prepared, std::uint64_t trial) {
    const std::size_t bodies = prepared.copies.shape.bodies;
    const bool saves = prepared.is_saved && trial == options_.trials;
    progress_.show(fmt::format("N={}, trial {}", bodies, trial), false);
    progress_.advance();
    if (prepared.missing.trials[trial - 1] == 'n' && !saves) return;

    KeptRun kept;
    std::vector<CopyResult> results =
        runner_.run_trial(prepared.copies, trial, saves ? &kept : nullptr);
    if (!recorder_) return;
    progress_.erase();
    recorder_->record(prepared.missing.case_number, trial, std::move(results));
    if (saves) saved_.write(kept, prepared.copies.steps, recorder_->last_is_right());
  }

  const Job& job_;
  Progress& progress_;
  const NbodyOptions& options_;
  const BodySource& source_;
  TrialRunner runner_;
  std::optional<TrialRecorder> recorder_;                              ///< on the root
  std::map<std::pair<const Backend*, int>, std::vector<Site>> sites_;  ///< by backend and ranks
  SavedBodies saved_;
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
  const std::string placement = check_placement(job, groups);
  source.share(job.world, leads_copy(job, options.each, job.world.rank()));

  Driver driver(session, options, source, groups);
  const std::vector<Batch> batches = batches_of(groups, options);
  for (const Batch& batch : batches) driver.run_batch(batch, &batch == &batches.back());
  driver.print_summary(placement);
}

}  // namespace nbodymark
