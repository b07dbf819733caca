// Every rank gets every position in one collective, and so needs O(N) memory.

#include <vector>

#include "src/nbody/engine/exchange.hpp"

namespace nbodymark {
namespace {

class Allgather final : public Exchange {
 public:
  explicit Allgather(const RankContext& context)
      : Exchange(context),
        everyone_(
            context.device.allocate(context.partition.ranks * context.partition.position_bytes())) {
    if (context.kernel != ForceKernel::symmetric) return;
    const int hops = context.partition.ranks / 2;
    const std::size_t bytes = context.partition.vector_bytes();
    reactions_ = context.device.allocate(2 * bytes * hops);
    for (int hop = 0; hop < hops; ++hop) {
      std::byte* const pair = reactions_.get() + 2 * bytes * hop;
      sends_.push_back({pair, bytes, context.peer(hop + 1)});
      receives_.push_back({pair + bytes, bytes, context.peer(-hop - 1)});
    }
  }

  void add_forces(std::byte* positions, std::byte* accelerations) override {
    all_gather(positions, everyone_.get());
    const BodyRange own = context().partition.block(context().rank, positions, accelerations);
    if (context().kernel == ForceKernel::symmetric) {
      add_each_pair_once(own);
      return;
    }
    // In ascending order, as the exact kernel requires.
    for (int rank = 0; rank < context().partition.ranks; ++rank) {
      overlap({}, {},
              rank == context().rank ? Pairs::within(own)
                                     : Pairs::between(own, context().partition.block(
                                                               rank, positions_of(rank), nullptr)));
    }
  }

 private:
  [[nodiscard]] const std::byte* positions_of(int rank) const {
    return everyone_.get() + rank * context().partition.position_bytes();
  }

  void add_each_pair_once(const BodyRange& own) {
    int distance = 0;
    for (const Message& reactions : sends_) {
      update({.out = reactions.data});
      overlap({}, {},
              symmetric_pairs(own, ++distance, positions_of(reactions.peer), reactions.data));
    }
    overlap(sends_, receives_, Pairs::within(own));
    for (const Message& returned : receives_) {
      update({own.accelerations, own.accelerations, 1, returned.data});
    }
  }

  Buffer everyone_;
  Buffer reactions_ = no_buffer();
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace

std::unique_ptr<Exchange> make_allgather(const RankContext& context) {
  return std::make_unique<Allgather>(context);
}

}  // namespace nbodymark
