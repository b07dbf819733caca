#include "src/nbody/backends/patch_runner.hpp"

#include <cstring>
#include <utility>

namespace nbodymark {

PatchRunner::PatchRunner(ThreadTeam& team, const cpu::Kernels& kernels, Precision precision,
                         AddForces add_forces)
    : team_(team),
      kernels_(kernels),
      real_bytes_(real_bytes(precision)),
      add_forces_(std::move(add_forces)) {}

void PatchRunner::run(const Pairs& pairs) {
  plan_ = &plan_for(pairs);
  pairs_ = pairs;
  next_piece_.store(team_.size(), std::memory_order_relaxed);
  team_.run(run_pieces_);
  if (plan_->shares.size() == 1) return add_up(0);
  team_.run(add_up_);
}

const PatchPlan& PatchRunner::plan_for(const Pairs& pairs) {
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

void PatchRunner::run_pieces(int thread) {
  const auto& pieces = plan_->pieces;
  const auto threads = static_cast<std::size_t>(team_.size());
  for (std::size_t piece = thread; piece < pieces.size(); piece = next_piece_++) {
    for (const Patch& patch : pieces[piece]) run_patch(patch, thread);
    if (pieces.size() == threads) break;  // and so leaves the shared counter alone
  }
}

void PatchRunner::run_patch(const Patch& patch, int thread) const {
  Pairs part =
      pairs_.slice(patch.rows.begin, patch.rows.end, patch.columns.begin, patch.columns.end);
  const auto redirect = [&](BodyRange& bodies, const Patch::Side& side, bool clear) {
    bodies.accelerations = scratch_of(side, 0);
    bodies.acceleration_stride = side.stride;
    if (clear) std::memset(bodies.accelerations, 0, 3 * side.stride * real_bytes_);
  };
  redirect(part.columns, patch.columns, true);
  redirect(part.rows, patch.rows, patch.rows_have_own_sums());
  add_forces_(part, thread);
}

void PatchRunner::add_up(int thread) const {
  for (const PatchPlan::Share& share : plan_->shares[thread]) {
    const BodyRange& bodies = share.of_rows ? pairs_.rows : pairs_.columns;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::byte* const total =
          bodies.accelerations + (axis * bodies.acceleration_stride + share.begin) * real_bytes_;
      kernels_.update({total, total, 1, scratch_of(share, axis)}, 0,
                      round_up(share.end - share.begin, kBodyQuantum));
    }
  }
}

std::byte* PatchRunner::scratch_of(const Patch::Side& side, std::size_t axis) const {
  return scratch_.get() + (side.offset + axis * side.stride) * real_bytes_;
}

}  // namespace nbodymark
