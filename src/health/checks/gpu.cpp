// Each GPU's memory, copies, n-body rate and hashes, and NCCL's allreduce.

#include <algorithm>
#include <bit>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/gpu/device_error.hpp"
#include "src/health/gpu/allreduces.hpp"
#include "src/health/gpu/peer_copies.hpp"
#include "src/health/processor_check.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kBodiesPerMultiprocessor = 256;
// A rank's GPUs are timed in turn, and there may be eight. This is still dozens of steps.
constexpr double kGpuTrialSeconds = 0.1;

class GpuCheck final : public Check {
 public:
  explicit GpuCheck(const CheckContext& context)
      : context_(context),
        job_(context.session.job),
        roster_(context),
        owners_(context.session, !roster_.own().empty()),
        leaders_(context.session, false),
        has_work_(anywhere(roster_.has_work())) {
    std::vector<Processor> usable;
    std::size_t bodies = 0;
    Cells names;
    std::string warning;
    for (const HostGpu& gpu : roster_.own()) {
      names.push_back(fmt::format("{} [{}]", gpu.name, gpu.bus_id));
      if (gpu.is_unbuilt) warning = fmt::format("gpu {} cannot be used: {}", gpu.number, gpu.error);
      if (roster_.has_failed(gpu)) continue;
      const ProbeRow row = roster_.row_for(gpu);
      usable.push_back({row.host, row.host + '/' + row.part, gpu.name, {}, gpu.ordinal});
      bodies = std::max(bodies, std::bit_ceil(kBodiesPerMultiprocessor * gpu.multiprocessors));
    }
    warn_once(job_, warning);
    add_gpus_to_hosts(job_.world, names, context.session.record);
    if (anywhere(!usable.empty()))
      rates_.emplace(context, owners_, usable, bodies, kGpuTrialSeconds);
  }

  [[nodiscard]] std::string skip_reason() const override {
    return has_work_ ? "" : "no rank has a GPU that this build can use";
  }

  /// A GPU that fails leaves one row for all its tests, so no more are certain.
  [[nodiscard]] RowCounts planned_rows() const override {
    RowCounts rows{{ResultKind::probe, 1}};
    if (rates_) rows[ResultKind::nbody] = 0;
    return rows;
  }

  void measure(const Suspects& suspects) override {
    roster_.begin_measurement();
    // This comes first, while one GPU works at a time, so that an error is surely that GPU's own.
    roster_.run_stage(owners_, "the tests of GPUs' memory", suspects, [&] { test_memories(); });
    roster_.run_stage(owners_, "the copies to and from GPUs", suspects, [&] { copy_in_turn(); });
    if (rates_) rates_->measure(suspects);
    record_rate_errors();

    std::vector<HostGpu> gpus;
    roster_.run_stage(leaders_, "the copies between GPUs", suspects, [&] {
      gpus = reachable_gpus();
      check_peer_copies(context_, roster_, gpus);
    });
    roster_.run_stage(leaders_, "NCCL's allreduce", suspects,
                      [&] { run_allreduces(gpus, suspects); });
  }

  void soak(double trial_seconds) override {
    if (rates_) rates_->soak(trial_seconds);
    record_rate_errors();
  }

 private:
  [[nodiscard]] bool anywhere(bool holds) const {
    return job_.world.first_rank_where(holds) < job_.world.size();
  }

  void test_memories() {
    for (const HostGpu& gpu : roster_.own()) {
      roster_.attempt(gpu, [&] {
        const GpuTrials trials = test_gpu_memory(gpu, roster_.seed());
        if (!trials.fault.empty()) return roster_.fail(gpu, trials.fault);
        // The size is not put in `bytes`, because GPUs that differ in it must still be compared.
        ProbeRow blank = roster_.row_for(gpu);
        blank.reading =
            fmt::format("{} of {} tested", format_bytes(static_cast<double>(trials.bytes)),
                        format_bytes(static_cast<double>(gpu.total_bytes)));
        if (trials.bytes < gpu.total_bytes / 2 && roster_.is_first_measurement()) {
          print_warning(
              fmt::format("the memory of gpu {} of {} is mostly in use by other processes: only {}",
                          gpu.number, blank.host, blank.reading));
        }
        roster_.add_trials(blank,
                           [&](ProbeRow& row, int trial) { row.memory_gbs = trials.gbs[trial]; });
      });
      context_.session.watchdog.beat();
    }
  }

  /// A host's GPUs take turns, or the switch that they share would hide a narrow link.
  void copy_in_turn() {
    const double turns = owners_.ranks().max(roster_.on_host());
    for (int number = 0; number < turns; ++number) {
      owners_.meet();
      const auto gpu = std::ranges::find(roster_.own(), number, &HostGpu::number);
      if (gpu == roster_.own().end()) continue;
      roster_.attempt(*gpu, [&] {
        const HostCopies copies = time_host_copies(*gpu, roster_.seed());
        if (!copies.to_gpu.fault.empty()) return roster_.fail(*gpu, copies.to_gpu.fault);
        roster_.add_trials(roster_.row_for(*gpu), [&](ProbeRow& row, int trial) {
          row.bytes = copies.to_gpu.bytes;
          row.to_gpu_gbs = copies.to_gpu.gbs[trial];
          row.from_gpu_gbs = copies.from_gpu_gbs[trial];
        });
      });
    }
  }

  void record_rate_errors() {
    roster_.run_stage(owners_, "collecting GPUs' errors", {}, [&] {
      if (rates_) roster_.add_errors(rates_->gpu_errors());
    });
  }

  /// Collective over the leaders. The sound GPUs of this host, if its first rank can use them all.
  std::vector<HostGpu> reachable_gpus() {
    std::vector<HostGpu> gpus;
    std::string reason;
    if (std::ssize(roster_.visible()) < roster_.on_host())
      reason = "its first rank does not see all its GPUs";
    for (const HostGpu& gpu : roster_.visible()) {
      if (roster_.has_failed(gpu) || !reason.empty()) continue;
      gpus.push_back(gpu);
      if (gpu.owner == job_.host.rank()) continue;
      // In the exclusive compute mode, a healthy GPU refuses a second process.
      const std::string error = gpu::device_error_of([&] { require_working(gpu); });
      if (!error.empty())
        reason = fmt::format("its first rank cannot use gpu {} ({})", gpu.number, error);
    }
    note_skipped("NCCL and the copies between GPUs",
                 reason.empty() ? "" : reason + "; run one rank per host");
    return reason.empty() ? gpus : std::vector<HostGpu>();
  }

  void run_allreduces(std::vector<HostGpu> gpus, const Suspects& suspects) {
    if (!roster_.is_whole()) gpus.clear();
    const std::string reason = gpus.empty() ? "" : allreduce_skip_reason();
    note_skipped("NCCL's allreduce", reason);
    if (!reason.empty()) gpus.clear();
    // NCCL starts a thread for each GPU, which inherits this one's CPUs. The other ranks sleep.
    const CpuSet started_on = thread_cpus();
    if (!gpus.empty()) bind_thread(job_.cores.pool());
    check_allreduces(context_, leaders_, roster_, gpus, suspects);
    bind_thread(started_on);
  }

  /// Collective over the leaders. The first that has a `reason` prints it.
  void note_skipped(std::string_view tests, const std::string& reason) const {
    const Communicator& hosts = leaders_.ranks();
    const std::uint64_t count = hosts.sum(std::uint64_t{reason.empty() ? 0U : 1U});
    if (hosts.first_rank_where(!reason.empty()) != hosts.rank() || !roster_.is_first_measurement())
      return;
    print_note(fmt::format("skipping {} on {}{}: {}", tests, job_.host_names[job_.world.rank()],
                           count > 1 ? " and " + counted(count - 1, "other host") : "", reason));
  }

  const CheckContext& context_;
  const Job& job_;
  GpuRoster roster_;
  Workers owners_;   ///< the ranks that have GPUs
  Workers leaders_;  ///< each host's first rank
  bool has_work_;
  std::optional<ProcessorCheck> rates_;  ///< unless no GPU of the job can start
};

}  // namespace

std::unique_ptr<Check> gpu_check(const CheckContext& context) {
  return std::make_unique<GpuCheck>(context);
}

}  // namespace nbodymark
