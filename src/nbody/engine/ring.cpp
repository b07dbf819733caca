// Blocks of positions travel round the ring one hop a stage, while the last one is worked on.

#include <numbers>
#include <vector>

#include "src/nbody/engine/exchange.hpp"

namespace nbodymark {
namespace {

class Ring final : public Exchange {
 public:
  explicit Ring(const RankContext& context)
      : Exchange(context),
        position_bytes_(context.partition.position_bytes()),
        vector_bytes_(context.partition.vector_bytes()),
        visitors_(context.device.allocate(2 * position_bytes_)),
        reactions_(context.device.allocate(3 * vector_bytes_)) {}

  void add_forces(std::byte* positions, std::byte* accelerations) override {
    const BodyRange own = context().partition.block(context().rank, positions, accelerations);
    if (context().kernel == ForceKernel::symmetric) {
      go_half_way(own, positions);
    } else {
      go_all_the_way(own, positions);
    }
    // In a ring so short that each buffer has one visitor, its masses need not come again.
    masses_stay_ = hops() <= 2;
  }

 private:
  [[nodiscard]] int hops() const {
    const int ranks = context().partition.ranks;
    return context().kernel == ForceKernel::symmetric ? ranks / 2 : ranks - 1;
  }

  /// At stage s this rank holds the block of the rank s places on.
  [[nodiscard]] std::byte* visitors(int stage) const {
    return visitors_.get() + stage % 2 * position_bytes_;
  }
  [[nodiscard]] std::byte* reactions(int stage) const {
    return reactions_.get() + stage % 2 * vector_bytes_;
  }

  void pass_on(int stage, std::byte* own_positions) {
    const std::size_t bytes = masses_stay_ ? vector_bytes_ : position_bytes_;
    sends_.push_back({stage == 0 ? own_positions : visitors(stage), bytes, context().peer(-1)});
    receives_.push_back({visitors(stage + 1), bytes, context().peer(1)});
  }

  void run_stage(const Pairs& pairs) {
    overlap(sends_, receives_, pairs);
    sends_.clear();
    receives_.clear();
  }

  void go_all_the_way(const BodyRange& own, std::byte* positions) {
    const Partition& partition = context().partition;
    for (int stage = 0; stage < partition.ranks; ++stage) {
      if (stage + 1 < partition.ranks) pass_on(stage, positions);
      run_stage(stage == 0 ? Pairs::within(own)
                           : Pairs::between(own, partition.block(context().peer(stage),
                                                                 visitors(stage), nullptr)));
    }
  }

  /// Reactions go straight to their owner during the next stage. Half of the pairs within this
  /// rank's block hide the first transfer, and the other half the last.
  void go_half_way(const BodyRange& own, std::byte* positions) {
    const int hops = this->hops();
    const auto cut =
        static_cast<std::size_t>(static_cast<double>(own.count) * (1 - std::numbers::sqrt2 / 2)) /
        kBodyQuantum * kBodyQuantum;
    std::byte* const returned = reactions_.get() + 2 * vector_bytes_;

    pass_on(0, positions);
    run_stage(Pairs::within(own).slice(0, cut, 0, own.count));
    for (int stage = 1; stage <= hops + 1; ++stage) {
      if (stage < hops) pass_on(stage, positions);
      if (stage > 1) {
        sends_.push_back({reactions(stage - 1), vector_bytes_, context().peer(stage - 1)});
        receives_.push_back({returned, vector_bytes_, context().peer(1 - stage)});
      }
      if (stage <= hops) {
        update({.out = reactions(stage)});
        run_stage(symmetric_pairs(own, stage, visitors(stage), reactions(stage)));
      } else {
        run_stage(Pairs::within(own.slice(cut, own.count)));
      }
      if (stage > 1) update({own.accelerations, own.accelerations, 1, returned});
    }
  }

  std::size_t position_bytes_;
  std::size_t vector_bytes_;
  bool masses_stay_ = false;
  Buffer visitors_;
  Buffer reactions_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace

std::unique_ptr<Exchange> make_ring(const RankContext& context) {
  return std::make_unique<Ring>(context);
}

}  // namespace nbodymark
