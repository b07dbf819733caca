#include "src/nbody/engine/exchange.hpp"

#include "nbodymark/comm/clock.hpp"

namespace nbodymark {
namespace {

class Alone final : public Exchange {
 public:
  using Exchange::Exchange;

  void add_forces(std::byte* positions, std::byte* accelerations) override {
    overlap({}, {}, Pairs::within(context().partition.block(0, positions, accelerations)));
  }
};

}  // namespace

template <class Transfer>
void Exchange::timed(const Transfer& transfer) {
  const MpiStopwatch stopwatch;
  transfer();
  transfer_seconds_ += stopwatch.seconds();
}

void Exchange::overlap(std::span<const Message> sends, std::span<const Message> receives,
                       const Pairs& pairs) {
  if (sends.empty()) {
    context_.device.add_forces(pairs, {});
    return;
  }
  Transport& transport = *context_.transport;
  timed([&] { transport.begin_transfers(sends, receives); });
  // Many libraries move a large message only while they are polled.
  context_.device.add_forces(pairs, [&] { timed([&] { transport.advance(); }); });
  timed([&] { transport.finish_transfers(); });
}

void Exchange::all_gather(std::byte* positions, std::byte* all_positions) {
  timed([&] {
    context_.transport->all_gather(positions, all_positions, context_.partition.position_bytes());
  });
}

Pairs Exchange::symmetric_pairs(const BodyRange& own, int distance, const std::byte* positions,
                                std::byte* reactions) const {
  const int peer = context_.peer(distance);
  const BodyRange visitors = context_.partition.block(peer, positions, reactions);
  if (2 * distance != context_.partition.ranks) return Pairs::between(own, visitors);

  // Both cut the higher rank's block, and both take it as rows, so their work has the same shape.
  const bool higher = context_.rank > peer;
  const BodyRange& cut = higher ? own : visitors;
  const std::size_t half =
      std::min(cut.count, (cut.count + kBodyQuantum) / (2 * kBodyQuantum) * kBodyQuantum);
  return higher ? Pairs::between(own.slice(half, own.count), visitors)
                : Pairs::between(visitors.slice(0, half), own);
}

void Exchange::update(const Update& update) const {
  context_.device.update({&update, 1}, 3 * context_.partition.stride());
}

std::unique_ptr<Exchange> make_exchange(ExchangeKind kind, const RankContext& context) {
  if (context.partition.ranks == 1) return std::make_unique<Alone>(context);
  return kind == ExchangeKind::ring ? make_ring(context) : make_allgather(context);
}

double exchange_bytes(ExchangeKind kind, const Partition& partition) {
  if (partition.ranks == 1) return 0;
  const auto positions = static_cast<double>(partition.position_bytes());
  const auto vectors = static_cast<double>(partition.vector_bytes());
  return kind == ExchangeKind::ring ? 2 * positions + 3 * vectors
                                    : partition.ranks * (positions + vectors);
}

}  // namespace nbodymark
