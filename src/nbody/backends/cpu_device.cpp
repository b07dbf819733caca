#include "src/nbody/backends/cpu_device.hpp"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "nbodymark/comm/thread_team.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "src/nbody/backends/patch_runner.hpp"
#include "src/nbody/backends/row_plan.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kTileRows = 512;  // under a millisecond between polls of the transport

template <class Visit>
void for_each_tile(const Pairs& pairs, std::size_t width, const Visit& visit) {
  for (std::size_t top = 0; top < pairs.rows.count; top += kTileRows) {
    for (std::size_t left = 0; left < pairs.columns.count; left += width) {
      visit(pairs.slice(top, std::min(top + kTileRows, pairs.rows.count), left,
                        std::min(left + width, pairs.columns.count)));
    }
  }
}

class CpuDevice final : public Device {
 public:
  CpuDevice(const ForceLaw& law, const std::string& isa, bool sums_forces,
            std::shared_ptr<ThreadTeam> team)
      : team_(std::move(team)),
        law_(law),
        sums_forces_(sums_forces),
        kernels_(cpu::kernels_for(isa, law.precision)),
        widest_kernels_(cpu::kernels_for(cpu::available_isas().front(), law.precision)),
        patches_(*team_, kernels_, law.precision,
                 [this](const Pairs& patch, int thread) { add_tiles(patch, thread == 0); }) {}

  Buffer allocate(std::size_t bytes) override { return team_->allocate(bytes); }
  void upload(std::byte* to, std::span<const std::byte> from) override {
    std::ranges::copy(from, to);
  }
  void download(std::span<std::byte> to, const std::byte* from) override {
    std::copy_n(from, to.size(), to.begin());
  }

  void add_forces(const Pairs& pairs, const Action& poll) override {
    if (pairs.rows.count == 0 || pairs.columns.count == 0) return;
    poll_ = &poll;
    if (team_->size() == 1) {
      add_tiles(pairs, true);
    } else if (law_.kernel == ForceKernel::symmetric) {
      patches_.run(pairs);
    } else {
      team_->run([&](int thread) { add_share(pairs, thread); });
    }
  }

  PairSums pair_sums(const Pairs& pairs) override {
    constexpr std::size_t kBandRows = 64;  // dealt in turn, which evens out a triangle
    std::vector<PairSums> by_thread(team_->size());
    team_->run([&](int thread) {
      PairSums sums;
      for (std::size_t top = thread * kBandRows; top < pairs.rows.count;
           top += team_->size() * kBandRows) {
        PairSums band;
        for_each_tile(
            pairs.slice(top, std::min(top + kBandRows, pairs.rows.count), 0, pairs.columns.count),
            kernels_.tile_columns,
            [&](const Pairs& tile) { band.add(kernels_.pair_sums(tile, law_.softening_squared)); });
        sums.add(band);
      }
      by_thread[thread] = sums;
    });
    PairSums total;
    for (const PairSums& sums : by_thread) total.add(sums);
    return total;
  }

  void update(std::span<const Update> updates, std::size_t reals) override {
    const auto apply = [&](std::size_t begin, std::size_t end) {
      for (const Update& update : updates) kernels_.update(update, begin, end);
    };
    if (reals < kFewestRealsForThreads) return apply(0, reals);
    team_->run([&](int thread) { std::apply(apply, even_share(reals, thread, team_->size())); });
  }

  void with_step(const Action& step, const std::function<void(const Action&)>& body) override {
    team_->keep_ready([&] { body(step); });
  }
  void drain() override {}

  /// Each thread times itself, so that one that starts late does not lower the peak.
  PeakProbe issue_multiply_adds(std::size_t rounds) override {
    std::atomic<double> flops = 0;
    std::atomic<double> flops_per_second = 0;
    team_->run([&](int) {
      const Stopwatch stopwatch;
      const double own = widest_kernels_.issue_multiply_adds(rounds);
      flops_per_second += own / stopwatch.seconds();
      flops += own;
    });
    return {flops, flops_per_second};
  }
  [[nodiscard]] double weight_flops() const override {
    return kernels_.weight_flops - (sums_forces_ ? kernels_.flops_saved_by_forces : 0);
  }

 private:
  void add_share(const Pairs& pairs, int thread) const {
    const std::size_t columns = pairs.columns.count;
    const RowShare share(pairs.rows.count, columns, thread, team_->size());
    if (const auto [top, bottom, column] = share.begun; column > 0) {
      add_tiles(pairs.slice(top, bottom, 0, column),
                false);  // a poll might throw, and never signal
      team_->signal(thread);
    }
    add_tiles(pairs.slice(share.top, share.bottom, 0, columns), thread == 0);
    if (const auto [top, bottom, column] = share.finished; column > 0) {
      team_->await_signal(thread - 1);
      add_tiles(pairs.slice(top, bottom, column, columns), false);
    }
  }

  void add_tiles(const Pairs& pairs, bool polls) const {
    const auto kernel = sums_forces_                            ? kernels_.symmetric_forces
                        : law_.kernel == ForceKernel::symmetric ? kernels_.symmetric
                        : law_.kernel == ForceKernel::direct    ? kernels_.direct
                                                                : kernels_.exact;
    for_each_tile(pairs, kernels_.tile_columns, [&](const Pairs& tile) {
      if (polls && *poll_) (*poll_)();
      kernel(tile, law_.softening_squared);
    });
  }

  std::shared_ptr<ThreadTeam> team_;
  ForceLaw law_;
  bool sums_forces_;
  cpu::Kernels kernels_;
  cpu::Kernels widest_kernels_;  ///< the peak is the machine's, whichever target the case uses
  PatchRunner patches_;
  const Action* poll_ = nullptr;  ///< of the add_forces that is running
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(const ForceLaw& law, const std::string& isa,
                                        std::string_view variant,
                                        std::shared_ptr<ThreadTeam> team) {
  const bool sums_forces = law.kernel == ForceKernel::symmetric && variant == kForceVariant;
  return std::make_unique<CpuDevice>(law, isa, sums_forces, std::move(team));
}

double cpu_scratch_bytes(const ForceLaw& law, std::size_t bodies, int threads) {
  if (law.kernel != ForceKernel::symmetric || threads == 1) return 0;
  // The plan's shape stops changing long before this size, and making it takes time in proportion.
  const std::size_t planned = std::min<std::size_t>(bodies, 1 << 20);
  return static_cast<double>(PatchPlan(planned, planned, false, threads).scratch_reals *
                             real_bytes(law.precision)) *
         static_cast<double>(bodies) / static_cast<double>(planned);
}

}  // namespace nbodymark
