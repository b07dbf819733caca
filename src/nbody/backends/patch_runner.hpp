#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <tuple>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/thread_team.hpp"
#include "src/nbody/backends/patch_plan.hpp"

namespace nbodymark {

/// Runs the symmetric kernel on a team, patch by patch, and adds up the patches' accumulators.
class PatchRunner {
 public:
  using AddForces = std::function<void(const Pairs& patch, int thread)>;

  PatchRunner(ThreadTeam& team, const cpu::Kernels& kernels, Precision precision,
              AddForces add_forces);

  void run(const Pairs& pairs);

 private:
  const PatchPlan& plan_for(const Pairs& pairs);
  void run_pieces(int thread);
  void run_patch(const Patch& patch, int thread) const;
  void add_up(int thread) const;
  [[nodiscard]] std::byte* scratch_of(const Patch::Side& side, std::size_t axis) const;

  ThreadTeam& team_;
  const cpu::Kernels& kernels_;
  std::size_t real_bytes_;
  AddForces add_forces_;
  // Made once, since every thread must fetch anew whatever the caller writes for a task.
  ThreadTeam::Task run_pieces_ = [this](int thread) { run_pieces(thread); };
  ThreadTeam::Task add_up_ = [this](int thread) { add_up(thread); };
  std::map<std::tuple<std::size_t, std::size_t, bool>, PatchPlan> plans_;
  Buffer scratch_ = no_buffer();
  std::size_t scratch_reals_ = 0;

  alignas(128) Pairs pairs_{};
  const PatchPlan* plan_ = nullptr;
  alignas(128) std::atomic<std::size_t> next_piece_ = 0;
};

}  // namespace nbodymark
