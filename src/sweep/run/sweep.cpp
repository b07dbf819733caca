#include "src/sweep/run/sweep.hpp"

#include <unistd.h>

#include <numeric>

#include "nbodymark/table/text_file.hpp"
#include "src/sweep/frontends/sizes.hpp"
#include "src/sweep/pairs/pairs.hpp"
#include "src/sweep/run/idle_children.hpp"
#include "src/sweep/run/plan.hpp"
#include "src/sweep/run/profiled_tasks.hpp"
#include "src/sweep/run/runner.hpp"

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
  if (request.profile_file) follow_profile(session, request);
  auto* replay = std::get_if<Replay>(&request.mode);
  if (replay == nullptr) return;
  const auto& tensors = replay->tensor_bytes = read_sizes(session, replay->tensor_file);
  // In doubles and capped, so that an absurd list is refused for its memory and does not overflow.
  request.sizes.bytes = {static_cast<std::uint64_t>(
      std::min(std::accumulate(tensors.begin(), tensors.end(), 0.0), 0x1p53))};
  for (Task& task : request.tasks) task.method.options.set(Option::tensors, tensors.size());
}

/// OSU's programs, when built without CUDA, take "D D" and measure the host. Harnesses rely on it.
std::unique_ptr<SweepBackendKind> open_backend(const Job& job, SweepRequest& request) {
  BackendChoice& backend = request.backend;
  if (backend.host_without_cuda && !build_has_cuda()) {
    backend = {};
    request.notes.emplace_back(
        "this build has no CUDA support, so the buffers are on the host; give -d cuda to require a "
        "GPU");
  }
  if (backend.may_be_meant_for_gpus && has_gpus(job)) {
    request.notes.emplace_back(
        "this times MPI on host memory, though there is a GPU; -g 1 times NCCL, as nccl-tests "
        "does");
  }
  if (backend.transport == TransportKind::mpi) return host_backend_kind(job);
  for (Task& task : request.tasks) {
    if (backend.half_on_host)
      task.method.options.set(Option::buffers, backend.half_on_host == 0 ? "HD" : "DH");
  }
  return gpu_backend_kind(job, backend.transport_name(), backend.gpus,
                          backend.half_on_host == 2 * job.world.rank() / job.world.size());
}

std::vector<Series> make_plan(const Communicator& world, const SweepRequest& request,
                              const SweepBackendKind& kind, const Arrangement& arrangement) {
  std::array available_bytes{kind.available_bytes()};
  world.min(available_bytes);
  std::vector<Series> plan;
  std::vector<std::string> notes = request.notes;
  world.agree([&] {
    plan = plan_sweep(request, kind, arrangement, available_bytes[0], notes);
    for (Series& series : plan) kind.adapt(series, notes);
  });
  if (world.is_root()) std::ranges::for_each(notes, print_note);
  return plan;
}

std::vector<RankDevice> describe_devices(const Job& job, const SweepBackendKind& kind, int gpus) {
  std::vector<RankDevice> devices(static_cast<std::size_t>(job.world.size()) * gpus);
  const std::vector<int> pids = job.world.all_gather(int{getpid()});
  for (int local = 0; local < gpus; ++local) {
    const DeviceInfo own = kind.describe_device(local);
    const std::vector<int> ordinals = job.world.all_gather(own.ordinal);
    const std::vector<std::string> bus_ids = job.world.all_gather(own.bus_id);
    const std::vector<std::string> names = job.world.all_gather(own.name);
    for (int at = 0; at < job.world.size(); ++at)
      devices[at * gpus + local] = {
          pids[at], job.host_names[at], {ordinals[at], bus_ids[at], names[at]}};
  }
  return devices;
}

}  // namespace

void run_sweep(Session& session, SweepRequest& request, const PlanUser& tuner) {
  if (const auto* startup = std::get_if<StartupTest>(&request.mode)) return startup->run(session);
  const bool is_pairs = std::holds_alternative<AllPairs>(request.mode);
  const Job& job = session.job;
  Arrangement arrangement{std::vector<int>(is_pairs ? 2 : job.world.size())};
  std::iota(arrangement.order.begin(), arrangement.order.end(), 0);
  job.world.agree([&] {
    if (is_pairs && job.world.size() < 2)
      throw usage_error("--pairs needs 2 ranks or more, and this run has 1");
    request.variants.arrange(arrangement);
  });
  read_files(session, request);
  const std::unique_ptr<SweepBackendKind> kind = open_backend(job, request);
  const std::vector<Series> plan = make_plan(job.world, request, *kind, arrangement);
  if (plan.empty()) {
    if (job.world.is_root())
      session.print(
          "The application sends nothing that this run could time or improve, so tuning would not "
          "speed it up.\n");
    return;
  }
  warn_once(job, job.host.is_root() ? job.cores.crowding(job.host.size(), 1) : "");
  kind->describe(session.record);
  // A simulator's rows never pool with real ones.
  const std::string transport =
      (is_simulated() ? "simulated-" : "") + request.backend.transport_name();
  if (is_pairs) return run_pairs(session, *kind, transport, plan, request.trials);
  if (std::holds_alternative<GuidelineCheck>(request.mode) ||
      std::holds_alternative<TuningRequest>(request.mode))
    return tuner(*kind, transport, plan);

  const auto* replay = std::get_if<Replay>(&request.mode);
  const std::uint64_t cycles = request.sizes.cycles;
  std::uint64_t& planned_rows = session.record.planned_rows.emplace(0);
  for (const Series& series : plan)
    planned_rows += request.trials * rows_of(series, cycles == kEndless ? 1 : cycles);
  const RunDescription run{session.record,
                           transport,
                           request.sizes.bytes,
                           replay != nullptr ? replay->tensor_bytes : std::vector<std::uint64_t>(),
                           describe_devices(job, *kind, request.backend.gpus),
                           arrangement.order};
  const IdleChildren children(request.forks.at(job.world.is_root() ? 0 : 1));
  session.open(ResultKind::collective, 0);
  Runner runner(session, *kind, run, request.make_table(run));
  for (std::uint64_t done = 0; done < request.trials; ++done)
    runner.run(plan, 1 + done * cycles, cycles);
}

}  // namespace nbodymark
