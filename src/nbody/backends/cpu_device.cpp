#include "src/nbody/backends/cpu_device.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/thread_team.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "src/nbody/backends/patch_plan.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kTileRows = 512;  // under a millisecond between polls of the transport
// With fewer elements than this, waking the threads takes longer than adding them up.
constexpr std::size_t kFewestRealsForThreads = 1024;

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
  CpuDevice(const ForceLaw& law, const std::string& isa, std::vector<CpuSet> placement)
      : team_(std::move(placement)),
        law_(law),
        real_bytes_(real_bytes(law.precision)),
        kernels_(cpu::kernels_for(isa, law.precision)),
        widest_kernels_(cpu::kernels_for(cpu::available_isas().front(), law.precision)) {}

  Buffer allocate(std::size_t bytes) override { return team_.allocate(bytes); }
  void upload(std::byte* to, std::span<const std::byte> from) override {
    std::ranges::copy(from, to);
  }
  void download(std::span<std::byte> to, const std::byte* from) override {
    std::copy_n(from, to.size(), to.begin());
  }

  void add_forces(const Pairs& pairs, const Action& poll) override {
    if (pairs.rows.count == 0 || pairs.columns.count == 0) return;
    if (team_.size() == 1) {
      add_tiles(pairs, 0, poll);
    } else if (law_.kernel == ForceKernel::symmetric) {
      add_patches(pairs, poll);
    } else {
      team_.run([&](int thread) {
        const auto [top, bottom] = even_share(pairs.rows.count, thread, team_.size());
        add_tiles(pairs.slice(top, bottom, 0, pairs.columns.count), thread, poll);
      });
    }
  }

  PairSums pair_sums(const Pairs& pairs) override {
    constexpr std::size_t kBandRows = 64;  // dealt in turn, which evens out a triangle
    std::vector<PairSums> by_thread(team_.size());
    team_.run([&](int thread) {
      PairSums sums;
      for (std::size_t top = thread * kBandRows; top < pairs.rows.count;
           top += team_.size() * kBandRows) {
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
    share_out(reals, reals, [&](std::size_t begin, std::size_t end) {
      for (const Update& update : updates) kernels_.update(update, begin, end);
    });
  }

  void with_step(const Action& step, const std::function<void(const Action&)>& body) override {
    team_.keep_ready([&] { body(step); });
  }
  void drain() override {}

  /// Each thread times itself, so that one that starts late does not lower the peak.
  PeakProbe issue_multiply_adds(std::size_t rounds) override {
    std::atomic<double> flops = 0;
    std::atomic<double> flops_per_second = 0;
    team_.run([&](int) {
      const Stopwatch stopwatch;
      const double own = widest_kernels_.issue_multiply_adds(rounds);
      flops_per_second += own / stopwatch.seconds();
      flops += own;
    });
    return {flops, flops_per_second};
  }
  [[nodiscard]] double weight_flops() const override { return kernels_.weight_flops; }

 private:
  void add_tiles(const Pairs& pairs, int thread, const Action& poll) const {
    const auto kernel = law_.kernel == ForceKernel::symmetric ? kernels_.symmetric
                        : law_.kernel == ForceKernel::direct  ? kernels_.direct
                                                              : kernels_.exact;
    for_each_tile(pairs, kernels_.tile_columns, [&](const Pairs& tile) {
      if (thread == 0 && poll) poll();
      kernel(tile, law_.softening_squared);
    });
  }

  const PatchPlan& plan_for(const Pairs& pairs) {
    const bool triangular = pairs.diagonal == 0;
    const PatchPlan& plan =
        plans_
            .try_emplace({pairs.rows.count, pairs.columns.count, triangular}, pairs.rows.count,
                         pairs.columns.count, triangular, team_.size())
            .first->second;
    if (plan.scratch_reals > scratch_reals_) {
      scratch_.reset();
      scratch_ = team_.allocate(plan.scratch_reals * real_bytes_);
      scratch_reals_ = plan.scratch_reals;
    }
    return plan;
  }

  void add_patches(const Pairs& pairs, const Action& poll) {
    const PatchPlan& plan = plan_for(pairs);
    std::atomic<std::size_t> next_piece = team_.size();
    team_.run([&](int thread) {
      // A triangle's tip has the most rows for its pairs. Thread 0 takes it, since it starts first.
      const std::size_t first = team_.size() - 1 - thread;
      for (std::size_t piece = first; piece < plan.pieces.size(); piece = next_piece++) {
        for (const Patch& patch : plan.pieces[piece]) {
          Pairs part =
              pairs.slice(patch.rows.begin, patch.rows.end, patch.columns.begin, patch.columns.end);
          redirect_to_scratch(part.rows, patch.rows);
          redirect_to_scratch(part.columns, patch.columns);
          add_tiles(part, thread, poll);
        }
      }
    });
    // One cut for both sides, because rows and columns may be the same bodies.
    const std::size_t bodies = std::max(pairs.rows.count, pairs.columns.count);
    share_out(bodies, 3 * bodies, [&](std::size_t begin, std::size_t end) {
      for (const auto& piece : plan.pieces) {
        for (const Patch& patch : piece) {
          collect(patch.rows, pairs.rows, begin, end);
          collect(patch.columns, pairs.columns, begin, end);
        }
      }
    });
  }

  /// Calls `work` on parts of [0, count), which covers that many reals.
  template <class Work>
  void share_out(std::size_t count, std::size_t reals, const Work& work) {
    if (reals < kFewestRealsForThreads) return work(0, count);
    team_.run([&](int thread) { std::apply(work, even_share(count, thread, team_.size())); });
  }

  void redirect_to_scratch(BodyRange& bodies, const Patch::Side& side) const {
    bodies.accelerations = scratch_.get() + side.offset * real_bytes_;
    bodies.acceleration_stride = side.stride;
    std::memset(bodies.accelerations, 0, 3 * side.stride * real_bytes_);
  }

  /// Adds a side's accumulators to those of `bodies` that lie in [begin, end).
  void collect(const Patch::Side& side, const BodyRange& bodies, std::size_t begin,
               std::size_t end) const {
    begin = std::max(begin, side.begin);
    end = std::min(end, side.end);
    for (std::size_t axis = 0; axis < 3 && begin < end; ++axis) {
      std::byte* total =
          bodies.accelerations + (axis * bodies.acceleration_stride + begin) * real_bytes_;
      const std::byte* part =
          scratch_.get() + (side.offset + axis * side.stride + begin - side.begin) * real_bytes_;
      kernels_.update({total, total, 1, part}, 0, round_up(end - begin, kBodyQuantum));
    }
  }

  ThreadTeam team_;
  ForceLaw law_;
  std::size_t real_bytes_;
  cpu::Kernels kernels_;
  cpu::Kernels widest_kernels_;  ///< the peak is the machine's, whichever target the case uses
  std::map<std::tuple<std::size_t, std::size_t, bool>, PatchPlan> plans_;
  Buffer scratch_ = no_buffer();
  std::size_t scratch_reals_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(const ForceLaw& law, const std::string& isa,
                                        std::vector<CpuSet> placement) {
  return std::make_unique<CpuDevice>(law, isa, std::move(placement));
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
