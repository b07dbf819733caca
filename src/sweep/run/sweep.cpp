#include "nbodymark/sweep/sweep.hpp"

#include <unistd.h>

#include <map>
#include <numeric>

#include "nbodymark/table/text_file.hpp"
#include "src/sweep/dialects/dialect.hpp"
#include "src/sweep/pairs/pairs.hpp"
#include "src/sweep/replay/replay.hpp"
#include "src/sweep/run/plan.hpp"
#include "src/sweep/run/recorder.hpp"
#include "src/sweep/run/rows.hpp"
#include "src/sweep/timing/timer.hpp"

namespace nbodymark {
namespace {

std::vector<std::uint64_t> read_sizes(Session& session, const std::filesystem::path& file) {
  const Communicator& world = session.job.world;
  constexpr std::size_t kLargestFileBytes = std::size_t{16} << 20;
  std::vector<std::uint64_t> sizes;
  world.agree([&] {
    if (!world.is_root()) return;
    session.watchdog.alone("reading " + file.string(), [&] {
      sizes = sizes_in_file(read_text_file(file, kLargestFileBytes), file.string());
    });
  });
  world.broadcast(sizes);
  return sizes;
}

void read_files(Session& session, SweepRequest& request) {
  if (request.sizes.file) request.sizes.bytes = read_sizes(session, *request.sizes.file);
  if (!request.replay) return;
  const auto& tensors = request.replay->tensor_bytes =
      read_sizes(session, request.replay->tensor_file);
  // In doubles and capped, so that an absurd list is refused for its memory and does not overflow.
  request.sizes.bytes = {static_cast<std::uint64_t>(
      std::min(std::accumulate(tensors.begin(), tensors.end(), 0.0), 0x1p53))};
  for (Task& task : request.tasks)
    task.method.options.push_back(fmt::format("tensors={}", tensors.size()));
}

std::vector<Series> make_plan(const Communicator& world, const SweepRequest& request,
                              const FabricKind& kind) {
  std::array available_bytes{kind.available_bytes()};
  world.min(available_bytes);
  std::vector<Series> plan;
  std::vector<std::string> notes;
  world.agree([&] {
    plan = plan_sweep(request, kind, request.pairs ? 2 : world.size(), available_bytes[0], notes);
  });
  if (world.is_root()) std::ranges::for_each(notes, print_note);
  return plan;
}

std::vector<std::string> describe_devices(const Job& job, const FabricKind& kind, int gpus) {
  std::vector<std::string> devices(static_cast<std::size_t>(job.world.size()) * gpus);
  for (int local = 0; local < gpus; ++local) {
    const std::vector<std::string> by_process = job.world.all_gather(
        fmt::format("Pid {:6} on {:>10} {}", getpid(), job.host_names[job.world.rank()],
                    kind.describe_device(local)));
    for (int process = 0; process < job.world.size(); ++process)
      devices[process * gpus + local] = by_process[process];
  }
  return devices;
}

class Sweep {
 public:
  Sweep(Session& session, FabricKind& kind, const Launch& launch, std::unique_ptr<Table> table)
      : world_(session.job.world), watchdog_(session.watchdog), kind_(kind), launch_(launch) {
    if (world_.is_root()) recorder_.emplace(session, launch.transport, std::move(table));
  }

  void run(const std::vector<Series>& plan, std::uint64_t trial) {
    if (recorder_) recorder_->begin_sweep(plan, trial);
    for (const Series& series : plan) {
      if (recorder_) recorder_->begin_series(series);
      run_series(series);
      if (recorder_) recorder_->end_series(series, &series == &plan.back() ? nullptr : &series + 1);
    }
  }

 private:
  struct Subgroup {
    std::optional<Communicator> processes;
    std::unique_ptr<Fabric> fabric;
  };

  void run_series(const Series& series) {
    const std::string setting_up = fmt::format("setting up {}", series.operation->imb_name);
    watchdog_.watch(setting_up, world_.size());
    const bool is_new = !subgroups_.contains(series.processes);
    Subgroup& group = subgroups_[series.processes];
    if (is_new) group.processes = world_.first_ranks(series.processes);
    watchdog_.watch(setting_up, series.processes);

    watchdog_.run_on_first(world_, series.processes, [&] {
      if (is_new) group.fabric = kind_.connect(*group.processes);
      const std::unique_ptr<Fabric> fusing =
          series.fusion_bytes
              ? make_fusing_fabric(*group.fabric, series.local_ranks(),
                                   fusion_groups(launch_.tensor_bytes, *series.fusion_bytes))
              : nullptr;
      SeriesTimer timer(*group.processes, fusing ? *fusing : *group.fabric, series, watchdog_);
      for (const Size& size : series.sizes) {
        watchdog_.watch(describe_call(series, size), series.processes);
        std::vector<CallResult> placements;
        for (const bool in_place : series.method.in_place)
          placements.push_back(timer.measure(size, in_place));
        if (recorder_) recorder_->add(series, placements);
      }
    });
  }

  const Communicator& world_;
  Watchdog& watchdog_;
  FabricKind& kind_;
  const Launch& launch_;
  std::optional<Recorder> recorder_;   ///< on the root
  std::map<int, Subgroup> subgroups_;  ///< the first k processes, by k
};

void run_sweep(Session& session, SweepRequest& request) {
  const Job& job = session.job;
  if (request.pairs && job.world.size() < 2)
    throw SharedError(usage_error("--pairs needs 2 ranks or more, and this launch has 1"));
  read_files(session, request);
  const auto& [transport, gpus] = request.fabric;
  const std::unique_ptr<FabricKind> kind =
      transport == "mpi" ? host_fabric_kind(job) : gpu_fabric_kind(job, transport, gpus);
  const std::vector<Series> plan = make_plan(job.world, request, *kind);
  warn_once(job, job.host.is_root() ? job.cores.crowding(job.host.size(), 1) : "");
  kind->describe(session.record);
  // A simulator's rows never pool with real ones.
  const std::string named_transport = is_simulated() ? "simulated-" + transport : transport;
  if (request.pairs) return run_pairs(session, *kind, named_transport, plan, request.trials);

  const Launch launch{session.record, named_transport, request.sizes.bytes,
                      request.replay.value_or(Replay()).tensor_bytes,
                      describe_devices(job, *kind, gpus)};
  session.open(ResultKind::collective, 0);
  Sweep sweep(session, *kind, launch, request.make_table(launch));
  for (std::uint64_t trial = 1; trial <= request.trials; ++trial) sweep.run(plan, trial);
}

}  // namespace

int sweep_main(int argc, char** argv, std::string_view only) {
  SweepRequest request;
  return session_main(
      argc, argv, Threading::single,
      [&](std::span<const std::string> arguments) {
        return parse_sweep_flags(arguments, only, request);
      },
      request.session, [&](Session& session) { run_sweep(session, request); });
}

}  // namespace nbodymark
