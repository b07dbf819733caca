#include "src/collective/buffers.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

std::size_t send_blocks(const Series& series) {
  return block_count(series.operation->sent, series.ranks);
}

/// In place, the receive buffer holds what is sent too.
std::size_t receive_blocks(const Series& series, bool in_place) {
  return std::max(block_count(series.operation->received, series.ranks),
                  in_place ? send_blocks(series) : 0);
}

/// In doubles, since a size that will be refused may overflow anything else.
double capacity_bytes(const Series& series, std::size_t blocks, std::size_t elements,
                      const SweepOptions& options) {
  const double used =
      static_cast<double>(blocks) * static_cast<double>(series.block_bytes(elements));
  if (!options.off_cache) return used;
  return used + 2 * options.off_cache->cache_mib * 0x1p20 +
         2 * static_cast<double>(options.off_cache->line_bytes);
}

double send_capacity_bytes(const Series& series, std::size_t elements,
                           const SweepOptions& options) {
  return capacity_bytes(series, send_blocks(series), elements, options);
}

double receive_capacity_bytes(const Series& series, std::size_t elements,
                              const SweepOptions& options) {
  return capacity_bytes(series, receive_blocks(series, options.format == Format::nccl), elements,
                        options);
}

}  // namespace

double buffer_bytes_needed(const Series& series, std::size_t elements,
                           const SweepOptions& options) {
  // A fusion buffer is at most as large as what is sent.
  return (options.tensor_file ? 2 : 1) * send_capacity_bytes(series, elements, options) +
         receive_capacity_bytes(series, elements, options);
}

SeriesBuffers::SeriesBuffers(Fabric& fabric, const FabricRules& rules, const Series& series,
                             const SweepOptions& options, int process)
    : fabric_(fabric),
      rules_(rules),
      series_(series),
      options_(options),
      first_rank_(process * options.gpus) {
  const std::size_t largest = std::ranges::max(series.block_elements);
  send_capacity_bytes_ = static_cast<std::size_t>(send_capacity_bytes(series, largest, options));
  receive_capacity_bytes_ =
      static_cast<std::size_t>(receive_capacity_bytes(series, largest, options));
  for (int local = 0; local < options.gpus; ++local) {
    // A byte more, so that even empty buffers differ: MPI refuses one address for both.
    sends_.push_back(fabric.memory(local).allocate(send_capacity_bytes_ + 1));
    receives_.push_back(fabric.memory(local).allocate(receive_capacity_bytes_ + 1));
  }
}

/// IMB's -off_cache leaves a line between messages and wraps after twice the cache. nccl-tests
/// moves on by one message within the largest size's buffer.
SeriesBuffers::Slide SeriesBuffers::slide_for(std::size_t used_bytes,
                                              std::size_t capacity_bytes) const {
  if (options_.off_cache) {
    const std::size_t line = options_.off_cache->line_bytes;
    const std::size_t stride = ((used_bytes + line - 1) / line + 1) * line;
    const auto span_bytes = static_cast<std::size_t>(2 * options_.off_cache->cache_mib * 0x1p20);
    return {stride, std::max<std::size_t>(1, (span_bytes + stride - 1) / stride)};
  }
  if (options_.timing != Timing::pipelined || used_bytes == 0) return {};
  return {used_bytes, capacity_bytes / used_bytes};
}

void SeriesBuffers::select(std::size_t block_elements, bool in_place) {
  const std::size_t block_bytes = series_.block_bytes(block_elements);
  send_slide_ = slide_for(send_blocks(series_) * block_bytes, send_capacity_bytes_);
  receive_slide_ =
      slide_for(receive_blocks(series_, in_place) * block_bytes, receive_capacity_bytes_);
  calls_vary_ = options_.root_shift || send_slide_.places > 1 || receive_slide_.places > 1;
  calls_.assign(options_.gpus, {series_.operation->id, nullptr, nullptr, block_elements,
                                series_.type, series_.reduction, series_.root, in_place});
  aim(0);
}

void SeriesBuffers::aim(std::uint64_t iteration) {
  const Operation& operation = *series_.operation;
  for (std::size_t local = 0; local < calls_.size(); ++local) {
    Call& call = calls_[local];
    if (options_.root_shift)
      call.root = static_cast<int>((series_.root + iteration) % series_.ranks);
    call.receive = receives_[local].get() + receive_slide_.offset_bytes(iteration);
    if (!call.in_place) {
      call.send = sends_[local].get() + send_slide_.offset_bytes(iteration);
      continue;
    }
    call.send = call.receive;
    const std::size_t own_block_bytes =
        (first_rank_ + local) * series_.block_bytes(call.block_elements);
    if (operation.sent == operation.received) continue;
    if (operation.received == Blocks::per_rank) {
      call.send += own_block_bytes;
    } else if (!operation.reduces || !rules_.reduce_scatter_to_front) {
      call.receive += own_block_bytes;
    }
  }
}

bool SeriesBuffers::checkable() const {
  const OperationId id = series_.operation->id;
  const bool swaps = id == OperationId::alltoall || id == OperationId::sendrecv;
  return !swaps || !calls_.front().in_place || rules_.swaps_in_place;
}

std::vector<Stretch> SeriesBuffers::expected(int local_rank, const Pattern& pattern) const {
  const Call& call = calls_[local_rank];
  const int rank = first_rank_ + local_rank;
  std::vector<Stretch> stretches;
  if (call.operation == OperationId::bcast && rank == call.root && !call.in_place &&
      !rules_.bcast_copies_at_root) {
    return {{call.send, call.block_elements, pattern, rank, 0}};
  }
  for (std::size_t block = 0; block < receive_blocks(series_, false); ++block) {
    const auto origin = series_.operation->origin(
        {rank, static_cast<int>(block), series_.ranks, call.root, call.in_place});
    if (!origin) continue;
    stretches.push_back({call.receive + block * series_.block_bytes(call.block_elements),
                         call.block_elements, pattern, origin->rank,
                         origin->block * call.block_elements});
  }
  return stretches;
}

void SeriesBuffers::check(std::uint64_t pass, std::span<std::uint64_t> wrong) {
  aim(pass);
  const std::size_t elements = calls_.front().block_elements;
  const Pattern pattern(series_.type, series_.reduction, series_.ranks,
                        mix(elements, 2 * pass + (calls_.front().in_place ? 1 : 0)));
  for (int local = 0; local < options_.gpus; ++local) {
    Memory& memory = fabric_.memory(local);
    for (const Stretch& stretch : expected(local, pattern)) memory.fill(stretch, true);
    memory.fill(
        {calls_[local].send, send_blocks(series_) * elements, pattern, first_rank_ + local, 0},
        false);
  }
  const auto call = [&] { fabric_.run(calls_); };
  if (options_.graph_launches > 0) {
    const Fabric::Action graph = fabric_.record(call);
    graph();
    fabric_.wait();
  } else {
    call();
    fabric_.wait();
  }
  for (int local = 0; local < options_.gpus; ++local) {
    for (const Stretch& stretch : expected(local, pattern))
      wrong[local] += fabric_.memory(local).count_wrong(stretch);
  }
}

}  // namespace nbodymark
