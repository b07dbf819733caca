// The n-body rate and hashes of each GPU, and the copies to and from it.

#include <algorithm>
#include <bit>

#include "src/health/gpus.hpp"
#include "src/health/processor_check.hpp"

namespace nbodymark {
namespace {

constexpr int kCopyTrials = 5;
constexpr std::size_t kCopyBytes = 32 << 20;
constexpr std::size_t kBodiesPerMultiprocessor = 256;

class GpuCheck final : public Check {
 public:
  explicit GpuCheck(const CheckContext& context)
      : context_(context),
        world_(context.session.job.world),
        host_(context.ends.names[context.ends.own]),
        gpus_(is_simulated() ? std::vector<HostGpu>() : own_gpus(context.session.job)),
        count_(world_.sum(std::uint64_t{gpus_.size()})),
        workers_(context.session, !gpus_.empty()) {
    std::vector<Processor> usable;
    std::size_t bodies = 0;
    std::string skip_reason;
    for (const HostGpu& gpu : gpus_) {
      if (!gpu.skip_reason.empty()) {
        skip_reason = fmt::format("gpu {} cannot be used: {}", gpu.number, gpu.skip_reason);
        continue;
      }
      usable.push_back(
          {host_, fmt::format("{}/gpu {}", host_, gpu.number), gpu.name, {}, gpu.ordinal});
      bodies = std::max(bodies, std::bit_ceil(kBodiesPerMultiprocessor * gpu.multiprocessors));
    }
    warn_once(context.session.job, skip_reason);
    any_usable_ = world_.first_rank_where(!usable.empty()) < world_.size();
    describe(context.session.record);
    rates_.emplace(context, workers_, usable, bodies);
  }

  [[nodiscard]] std::string skip_reason() const override {
    return any_usable_ ? "" : "no rank has a GPU that this build can use";
  }

  [[nodiscard]] RowCounts planned_rows() const override {
    RowCounts rows = rates_.value().planned_rows();
    rows[ResultKind::probe] = count_ * kCopyTrials;
    return rows;
  }

  void measure(const Suspects& suspects) override {
    rates_.value().measure(suspects);
    workers_.run("the copies to and from GPUs", [&] {
      const double last = workers_.ranks().max(gpus_.empty() ? 0 : gpus_.back().number);
      for (int done = 0; done < kCopyTrials; ++done) {
        ++trial_;
        std::vector<ProbeRow> rows;
        // A host's GPUs take turns, or the switch that they share would hide a narrow link.
        for (int number = 0; number <= last; ++number) {
          workers_.meet();
          const auto gpu = std::ranges::find(gpus_, number, &HostGpu::number);
          if (gpu != gpus_.end()) rows.push_back(copy_row(*gpu));
        }
        record(context_, gather_rows(workers_.ranks(), rows), suspects);
      }
    });
  }

  void soak(double trial_seconds) override { rates_.value().soak(trial_seconds); }

 private:
  void describe(RunRecord& record) const {
    Cells own;
    for (const HostGpu& gpu : gpus_) own.push_back(fmt::format("{} [{}]", gpu.name, gpu.bus_id));
    add_gpus_to_hosts(world_, own, record);
  }

  [[nodiscard]] ProbeRow copy_row(const HostGpu& gpu) const {
    ProbeRow row{.check = "gpu",
                 .host = host_,
                 .part = fmt::format("gpu {}", gpu.number),
                 .device = gpu.name,
                 .bytes = kCopyBytes,
                 .trial = trial_,
                 .status = Status::wrong};
    if (!gpu.skip_reason.empty()) return row;  // one that fails where others work must not pass
    const GpuCopies copies = time_copies(gpu, kCopyBytes, trial_);
    row.to_gpu_gbs = copies.to_gpu_gbs;
    row.from_gpu_gbs = copies.from_gpu_gbs;
    row.status = ok_if(copies.is_right);
    return row;
  }

  const CheckContext& context_;
  const Communicator& world_;
  std::string host_;
  std::vector<HostGpu> gpus_;
  std::uint64_t count_;  ///< of the job
  bool any_usable_ = false;
  Workers workers_;
  std::optional<ProcessorCheck> rates_;
  std::uint64_t trial_ = 0;
};

}  // namespace

std::unique_ptr<Check> gpu_check(const CheckContext& context) {
  return std::make_unique<GpuCheck>(context);
}

}  // namespace nbodymark
