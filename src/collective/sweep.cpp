#include "nbodymark/collective/sweep.hpp"

#include <unistd.h>

#include <map>
#include <numeric>

#include "nbodymark/collective/sizes.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/collective/fusion.hpp"
#include "src/collective/pairs.hpp"
#include "src/collective/recorder.hpp"
#include "src/collective/rows.hpp"
#include "src/collective/timer.hpp"

namespace nbodymark {
namespace {

std::vector<std::uint64_t> read_sizes(const Communicator& world,
                                      const std::filesystem::path& file) {
  constexpr std::size_t kLargestFileBytes = std::size_t{16} << 20;
  std::string text;
  world.agree([&] {
    if (world.is_root()) text = read_text_file(file, kLargestFileBytes);
  });
  world.broadcast(text);
  std::vector<std::uint64_t> sizes;
  world.agree([&] { sizes = sizes_in_file(text, file.string()); });
  return sizes;
}

std::vector<Series> make_plan(const Job& job, const SweepOptions& options, const FabricKind& kind) {
  std::array available_bytes{kind.available_bytes()};
  job.world.min(available_bytes);
  std::vector<Series> plan;
  std::vector<std::string> notes;
  job.world.agree([&] {
    plan =
        plan_sweep(options, kind, options.pairs ? 2 : job.world.size(), available_bytes[0], notes);
  });
  for (const std::string& note : notes) {
    if (job.world.is_root()) print_note(note);
  }
  return plan;
}

Launch describe_launch(const Job& job, const SweepOptions& options, const FabricKind& kind,
                       const RunRecord& record) {
  Launch launch{job.command, record.time, record.mpi_version, job.world.size()};
  launch.devices.resize(static_cast<std::size_t>(job.world.size()) * options.gpus);
  for (int local = 0; local < options.gpus; ++local) {
    const std::vector<std::string> by_process = job.world.all_gather(
        fmt::format("Pid {:6} on {:>10} {}", getpid(), job.host_names[job.world.rank()],
                    kind.describe_device(local)));
    for (int process = 0; process < job.world.size(); ++process) {
      launch.devices[process * options.gpus + local] = by_process[process];
    }
  }
  return launch;
}

class Sweep {
 public:
  Sweep(const Job& job, const SweepOptions& options, FabricKind& kind)
      : job_(job),
        options_(options),
        kind_(kind),
        watchdog_(job, options.timeout_seconds, options.output.value_or("")) {
    RunRecord record = describe_run(job);
    kind.describe(record);
    const Launch launch = describe_launch(job, options, kind, record);
    job.world.agree([&] {
      if (job.world.is_root()) recorder_.emplace(job, options, record, launch);
    });
  }

  ExitCode run(const std::vector<Series>& plan) {
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      if (recorder_) recorder_->begin_sweep(plan, trial);
      for (const Series& series : plan) {
        if (recorder_) recorder_->begin_series(series);
        run_series(series);
        if (recorder_)
          recorder_->end_series(series, &series == &plan.back() ? nullptr : &series + 1);
      }
    }
    watchdog_.watch("finishing", job_.world.size());
    job_.world.broadcast(any_wrong_);
    return any_wrong_ ? ExitCode::wrong : ExitCode::ok;
  }

 private:
  struct Team {
    std::optional<Communicator> processes;
    std::unique_ptr<Fabric> fabric;
  };

  void run_series(const Series& series) {
    const std::string_view name = series.operation->imb_name;
    watchdog_.watch(fmt::format("setting up {}", name), job_.world.size());
    const bool is_new = !teams_.contains(series.processes);
    Team& team = teams_[series.processes];
    if (is_new) team.processes = job_.world.first_ranks(series.processes);
    watchdog_.watch(fmt::format("setting up {}", name), series.processes);

    job_.world.run_on_first(series.processes, [&] {
      if (is_new) team.fabric = kind_.connect(*team.processes);
      const std::unique_ptr<Fabric> fusing =
          series.fusion_bytes
              ? make_fusing_fabric(*team.fabric, options_.gpus,
                                   fusion_groups(options_.tensor_bytes, *series.fusion_bytes))
              : nullptr;
      SeriesTimer timer(*team.processes, fusing ? *fusing : *team.fabric, kind_.rules(), series,
                        options_, watchdog_);
      for (const std::size_t elements : series.block_elements) {
        watchdog_.watch(describe_call(options_, series, elements), series.processes);
        std::vector<CallResult> placements{timer.measure(elements, false)};
        if (options_.format == Format::nccl) placements.push_back(timer.measure(elements, true));
        for (const CallResult& result : placements) any_wrong_ = any_wrong_ || result.wrong() > 0U;
        if (recorder_) recorder_->add(series, placements);
      }
    });
  }

  const Job& job_;
  const SweepOptions& options_;
  FabricKind& kind_;
  Watchdog watchdog_;
  std::optional<Recorder> recorder_;  ///< on the root
  std::map<int, Team> teams_;         ///< the first k processes, by k
  bool any_wrong_ = false;
};

}  // namespace

ExitCode run_sweep(const Job& job, SweepOptions options) {
  if (options.pairs && job.world.size() < 2)
    throw SharedError(usage_error("--pairs needs 2 ranks or more, and this launch has 1"));
  if (options.size_file) options.sizes = read_sizes(job.world, *options.size_file);
  if (options.tensor_file) {
    options.tensor_bytes = read_sizes(job.world, *options.tensor_file);
    // In doubles and capped, so that an absurd list is refused for its memory and does not
    // overflow.
    options.sizes = {static_cast<std::uint64_t>(std::min(
        std::accumulate(options.tensor_bytes.begin(), options.tensor_bytes.end(), 0.0), 0x1p53))};
  }
  const std::unique_ptr<FabricKind> kind =
      options.transport == "mpi" ? host_fabric_kind(job)
                                 : gpu_fabric_kind(job, options.transport, options.gpus);
  const std::vector<Series> plan = make_plan(job, options, *kind);
  warn_once(job, job.host.is_root() ? job.cores.crowding(job.host.size(), 1) : "");
  if (options.pairs) return run_pairs(job, options, *kind, plan);
  return Sweep(job, options, *kind).run(plan);
}

}  // namespace nbodymark
