#include "nbodymark/nbody/driver.hpp"

#include <map>
#include <utility>

#include "nbodymark/core/progress.hpp"
#include "nbodymark/nbody/agreement.hpp"
#include "nbodymark/nbody/precision.hpp"
#include "nbodymark/nbody/preflight.hpp"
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
        progress_(groups.size() * groups.at(0).size() * options.trials) {
    RunRecord record = describe_run(job);
    for (const Case& shape : groups[0]) shape.backend->describe(record);
    run_id_ = record.run_id;
    job.world.agree([&] {
      if (job.world.is_root()) csv_ = open_result_files(options.output, nbody_csv_header(), record);
    });
  }

  /// Trials go round the cases, so that a machine's drift hits them alike.
  void run_group(const CaseGroup& group, bool last_group) {
    if (job_.world.is_root()) {
      progress_.show(fmt::format("N={} {}, {} case(s)", group[0].bodies,
                                 row_of(kPrecisions, group[0].precision).name, group.size()),
                     true);
    }
    std::vector<Preparation> preparations(group.size());
    for (std::size_t at = 0; at < group.size(); ++at) {
      on_its_ranks(group[at],
                   [&](const CaseContext& context) { preparations[at] = prepare_case(context); });
    }
    const std::size_t first_case = rows_.size();
    rows_.resize(first_case + group.size());
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      for (std::size_t at = 0; at < group.size(); ++at) {
        const bool last = last_group && trial == options_.trials && at + 1 == group.size();
        on_its_ranks(group[at], [&](const CaseContext& context) {
          if (job_.world.is_root())
            progress_.show(fmt::format("N={}, trial {}", group[at].bodies, trial), false);
          Measurement result = run_trial(context, preparations[at], trial);
          if (job_.world.is_root())
            rows_[first_case + at].push_back(record(context, preparations[at], result, trial));
          if (last && options_.save_state) save_state(context, result);
        });
      }
    }
  }

  ExitCode finish() {
    if (job_.world.is_root()) {
      progress_.erase();
      fmt::print("{}Rows appended to {} as run {}.\n", format_summary(rows_, agreement_),
                 options_.output.string(), run_id_);
    }
    job_.world.broadcast(any_wrong_);
    return any_wrong_ ? ExitCode::wrong : ExitCode::ok;
  }

 private:
  void on_its_ranks(const Case& shape, const std::function<void(const CaseContext&)>& work) {
    if (!teams_.contains(shape.ranks))
      teams_.emplace(shape.ranks, job_.world.first_ranks(shape.ranks));
    job_.world.run_on_first(shape.ranks, [&] {
      const Communicator& ranks = teams_.at(shape.ranks).value();
      std::unique_ptr<Transport>& transport = transports_[{shape.backend, shape.ranks}];
      if (!transport && shape.backend->kind().distributed)
        transport = shape.backend->make_transport(ranks);
      work({job_, options_, source_, shape, ranks, transport.get(), power_});
    });
    job_.world.barrier();
  }

  NbodyRow record(const CaseContext& context, const Preparation& preparation, Measurement& result,
                  std::uint64_t trial) {
    agreement_.check(context.shape, preparation, result);
    NbodyRow row = make_row(context, preparation, result, trial, run_id_);
    any_wrong_ = any_wrong_ || row.wrong;
    progress_.advance();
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
  Progress progress_;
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
