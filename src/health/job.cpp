#include "nbodymark/health/job.hpp"

#include <algorithm>
#include <utility>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/report/verdict.hpp"
#include "nbodymark/results/load.hpp"
#include "nbodymark/schema/credentials.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/health/check.hpp"
#include "src/health/heartbeat.hpp"

namespace nbodymark {
namespace {

struct CheckKind {
  std::string_view name;
  std::unique_ptr<Check> (*make)(const CheckContext& context);
  bool soaks = false;
  bool is_default = true;  ///< so that it is worth a note if it cannot run
};

constexpr auto kChecks = std::to_array<CheckKind>({{"inventory", inventory_check},
                                                   {"compute", compute_check, true},
                                                   {"memory", memory_check},
                                                   {"noise", noise_check},
                                                   {"links", links_check, true},
                                                   {"gpu", gpu_check, true, false}});

constexpr std::array<Named<ResultKind>, 3> kFiles{{{ResultKind::nbody, "compute.csv"},
                                                   {ResultKind::collective, "links.csv"},
                                                   {ResultKind::probe, "probes.csv"}}};

/// Collective. Warns of cores that go unchecked, or that would be timed badly.
std::vector<CpuSet> place_threads(const Job& job, const Endpoints& ends) {
  const CpuSet started_on = thread_cpus();
  if (is_simulated())
    return std::vector(job.host.is_root() || ends.are_ranks() ? 1 : 0, started_on);
  std::vector<CpuSet> cores =
      cores_to_check(job.cores, job.host.rank(), job.host.size(), ends.are_ranks());
  // A cgroup around this rank may forbid the cores of those that sleep.
  bind_thread(union_of({union_of(cores), started_on}));
  const CpuSet allowed = thread_cpus();
  bind_thread(started_on);
  const bool had_some = !cores.empty();
  std::erase_if(cores, [&](const CpuSet& cpus) { return !std::ranges::includes(allowed, cpus); });
  if (cores.empty() && (had_some || job.host.is_root())) cores = {{started_on.front()}};

  const Topology& topology = job.cores.topology();
  const int all = topology.count(topology.all_cpus());
  const auto checked = static_cast<int>(job.host.sum(std::uint64_t{cores.size()}));
  warn_once(job, job.host.is_root() ? job.cores.crowding(job.host.size(), 1) : "");
  warn_once(
      job, job.host.is_root() && checked < all
               ? fmt::format("only {} of its {} cores are checked; let the ranks use all the cores",
                             checked, all)
               : "");
  return cores;
}

/// Collective.
void record_switches(Session& session, const HealthOptions& options) {
  session.job.world.agree([&] {
    if (!session.job.world.is_root() || !options.topology_file) return;
    session.watchdog.alone("reading the topology", [&] {
      const SlurmTopology topology(options.topology_file.value());
      for (HostRecord& host : session.record.hosts) host.switch_name = topology.switch_of(host);
    });
  });
}

/// Collective. Refuses bad files before anything is measured.
Rules prepare_files(Session& session, const HealthOptions& options) {
  const Communicator& world = session.job.world;
  std::string text;
  Rules limits;
  const auto on_root = [&](const std::function<void()>& work) {
    world.agree([&] {
      if (world.is_root()) session.watchdog.alone("opening the files", work);
    });
  };
  if (options.limits_file) {
    on_root([&] { text = read_text_file(*options.limits_file); });
    world.broadcast(text);  // any rank may have to give the verdict
    world.agree([&] { limits = parse_limits(text, *options.limits_file); });
  }
  on_root([&] {
    std::error_code error;
    std::filesystem::create_directories(options.folder, error);
    if (error)
      throw usage_error("cannot make the folder {}: {}", options.folder.string(), error.message());
    if (options.new_limits_file) require_limits_writable(*options.new_limits_file);
  });
  return limits;
}

Suspects suspects_of(const Diagnosis& diagnosis, std::string_view check, const Endpoints& ends) {
  std::map<std::string, int> end_named;
  for (int end = 0; end < ends.size(); ++end) end_named[ends.names[end]] = end;
  Suspects suspects;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.check != check || !finding.unconfirmed || !end_named.contains(finding.host))
      continue;
    const int end = end_named.at(finding.host);
    if (finding.peer.empty()) suspects.hosts.insert(end);
    if (end_named.contains(finding.peer))
      suspects.links.insert(std::minmax(end, end_named.at(finding.peer)));
    if (end_named.contains(finding.good_host))
      suspects.witnesses.insert(end_named.at(finding.good_host));
  }
  for (const std::string& host : diagnosis.good_hosts) {
    if (end_named.contains(host)) suspects.good.push_back(end_named.at(host));
  }
  return suspects;
}

class HealthJob {
 public:
  HealthJob(Session& session, const HealthOptions& options, MakeBackends make_backends)
      : session_(session),
        world_(session.job.world),
        options_(options),
        ends_(session.job),
        cores_(place_threads(session.job, ends_)),
        context_{session, options, make_backends,
                 ends_,   cores_,  Workers(session, !cores_.empty())} {
    record_switches(session, options);
    for (const CheckKind& kind : kChecks) add(kind);
    if (options.soak_seconds > 0 &&
        std::ranges::none_of(checks_, [](const auto& check) { return check.first->soaks; }))
      throw SharedError(usage_error("--soak needs compute, links or gpu among --checks"));
    limits_ = prepare_files(session, options);
    for (const Rule& rule : limits_)
      session.record.limits.push_back(without_credentials(rule.text));

    RowCounts planned{{ResultKind::probe, 0}};  // which the heartbeat needs
    for (const auto& [kind, check] : checks_) {
      for (const auto& [file, rows] : check->planned_rows()) planned[file] += rows;
    }
    std::vector<PlannedFile> files;
    for (const auto& [kind, rows] : planned)
      files.push_back({kind, options.folder / row_of(kFiles, kind).name, rows});
    session.open(files, checks_.size() + (options.soak_seconds > 0 ? kSoakUnits : 0));
    // So that CSVs that were copied without their records cannot pass without the limits.
    if (!limits_.empty()) {
      session.append(ResultKind::probe,
                     std::vector<ProbeRow>{{.check = "inventory",
                                            .trial = 1,
                                            .status = Status::ok,
                                            .item = std::string(kLimitsItem),
                                            .reading = counted(limits_.size(), "rule")}});
    }
  }

  void run(Termination& termination) {
    {
      const Heartbeat heartbeat(session_, termination, ends_, options_.session.output.value(),
                                [this] { return print_document(verdict_document(judge())); });
      for (const auto& [kind, check] : checks_) {
        session_.progress.show(kind->name, true);
        for (const auto& other : checks_) other.second->before(kind->name);
        check->measure({});
        for (const auto& other : checks_) other.second->after(kind->name);
        session_.progress.advance();
      }
      if (options_.soak_seconds > 0) soak();
      // A second time, for those that stand out only once others are cleared.
      if (measure_suspects(judge_on_root())) measure_suspects(judge_on_root());
      for (const auto& [kind, check] : checks_) check->finish();
    }
    session_.mark_complete();
    const Diagnosis diagnosis = judge_on_root();
    session_.progress.erase();
    world_.agree([&] {
      if (world_.is_root()) conclude(diagnosis);
    });
  }

 private:
  static constexpr int kSoakUnits = 20;

  void add(const CheckKind& kind) {
    const bool was_named = std::ranges::count(options_.checks, kind.name) > 0;
    if (!was_named && !options_.checks.empty()) return;
    std::unique_ptr<Check> check = kind.make(context_);
    const std::string skip_reason = check->skip_reason();
    if (skip_reason.empty()) {
      checks_.emplace_back(&kind, std::move(check));
    } else if (was_named) {
      throw SharedError(run_error("the {} check cannot run: {}", kind.name, skip_reason));
    } else if (kind.is_default && world_.is_root()) {
      print_note(fmt::format("skipping {}: {}", kind.name, skip_reason));
    }
  }

  void soak() {
    // Some dozens of rounds, so that a long soak does not leave more rows than a short one.
    const double trial_seconds = std::min(options_.soak_seconds / 200, 60.0);
    const Stopwatch elapsed;
    for (int shown = 0; shown < kSoakUnits;) {
      for (const auto& [kind, check] : checks_) check->soak(trial_seconds);
      auto done =
          static_cast<int>(kSoakUnits * std::min(elapsed.seconds() / options_.soak_seconds, 1.0));
      world_.broadcast(done);
      const bool has_advanced = done > shown;
      for (; shown < done; ++shown) session_.progress.advance();
      session_.progress.show("soak", has_advanced);
    }
  }

  /// Of this job's own rows, whatever else the folder holds.
  [[nodiscard]] Diagnosis judge() const {
    Selection own;
    own.add(options_.folder.string());
    add_conditions(own.where, "run_id=" + session_.record.run_id, "");
    Messages unsaid;
    return diagnose(load(own, columns_to_diagnose(limits_), unsaid), limits_)
        .value_or(Diagnosis{.incompleteness = {"the folder has no row of this job"}});
  }

  Diagnosis judge_on_root() {
    constexpr double kAllowanceSeconds = 60;
    session_.watchdog.watch("judging the rows", world_.size(), kAllowanceSeconds);
    Diagnosis diagnosis;
    world_.agree([&] {
      if (world_.is_root()) diagnosis = judge();
    });
    return diagnosis;
  }

  /// Whether there were any that had not been suspects before.
  bool measure_suspects(const Diagnosis& diagnosis) {
    bool any = false;
    for (const auto& [kind, check] : checks_) {
      const Suspects suspects = suspects_of(diagnosis, kind->name, ends_);
      std::set<EndPair>& doubted = doubted_[kind->name];
      const std::size_t before = doubted.size();
      doubted.insert(suspects.links.begin(), suspects.links.end());
      for (const int end : suspects.hosts) doubted.emplace(end, end);
      std::size_t count = doubted.size() - before;
      world_.broadcast(count);
      if (count == 0) continue;
      any = true;
      session_.progress.show(fmt::format("{} again, for {}", kind->name, counted(count, "suspect")),
                             true);
      check->measure(suspects);
    }
    return any;
  }

  void conclude(const Diagnosis& diagnosis) {
    session_.print(print_document(verdict_document(diagnosis)));
    if (!diagnosis.passed()) session_.fail_verdict();
    if (!options_.new_limits_file) return;
    Messages messages;
    if (diagnosis.passed()) {
      write_limits(diagnosis, *options_.new_limits_file, messages);
    } else {
      messages.warn("{} is not written, because the run did not pass", *options_.new_limits_file);
    }
    messages.flush();
  }

  Session& session_;
  const Communicator& world_;
  const HealthOptions& options_;
  Endpoints ends_;
  std::vector<CpuSet> cores_;
  CheckContext context_;
  std::vector<std::pair<const CheckKind*, std::unique_ptr<Check>>> checks_;
  Rules limits_;
  std::map<std::string_view, std::set<EndPair>> doubted_;  ///< by check; a host is its own pair
};

}  // namespace

std::string list_checks() { return list_names(kChecks); }

void settle(HealthOptions& options) {
  for (std::string& name : options.checks) name = row_named(kChecks, name, "--checks").name;
  options.session.output = options.folder / row_of(kFiles, ResultKind::probe).name;
}

void run_health(Session& session, const HealthOptions& options, MakeBackends make_backends,
                Termination& termination) {
  HealthJob(session, options, make_backends).run(termination);
}

}  // namespace nbodymark
