#include "src/sweep/timing/buffers.hpp"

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
double capacity_bytes(const Series& series, std::size_t blocks, const Size& size) {
  const double used = static_cast<double>(blocks) * static_cast<double>(series.block_bytes(size));
  const auto& off = series.method.off_cache;
  return off ? used + 2 * off->cache_mib * 0x1p20 + 2 * static_cast<double>(off->line_bytes) : used;
}

double send_capacity_bytes(const Series& series, const Size& size) {
  return capacity_bytes(series, send_blocks(series), size);
}

double receive_capacity_bytes(const Series& series, const Size& size) {
  return capacity_bytes(series, receive_blocks(series, series.method.in_place.back()), size);
}

}  // namespace

double buffer_bytes_needed(const Series& series, const Size& size) {
  // A fusion buffer is at most as large as what is sent.
  return (series.fusion_bytes ? 2 : 1) * send_capacity_bytes(series, size) +
         receive_capacity_bytes(series, size);
}

SeriesBuffers::SeriesBuffers(Fabric& fabric, const Series& series, int process)
    : fabric_(fabric),
      series_(series),
      method_(series.method),
      first_rank_(process * series.local_ranks()) {
  const Size largest = std::ranges::max(series.sizes, {}, &Size::block_elements);
  send_capacity_bytes_ = static_cast<std::size_t>(send_capacity_bytes(series, largest));
  receive_capacity_bytes_ = static_cast<std::size_t>(receive_capacity_bytes(series, largest));
  for (int local = 0; local < series.local_ranks(); ++local) {
    // A byte more, so that even empty buffers differ: MPI refuses one address for both.
    sends_.push_back(fabric.memory(local).allocate(send_capacity_bytes_ + 1));
    receives_.push_back(fabric.memory(local).allocate(receive_capacity_bytes_ + 1));
  }
}

/// IMB's -off_cache leaves a line between messages and wraps after twice the cache. nccl-tests
/// moves on by one message within the largest size's buffer.
SeriesBuffers::Slide SeriesBuffers::slide_for(std::size_t used_bytes,
                                              std::size_t capacity_bytes) const {
  if (method_.off_cache) {
    const std::size_t line = method_.off_cache->line_bytes;
    const std::size_t stride = ((used_bytes + line - 1) / line + 1) * line;
    const auto span_bytes = static_cast<std::size_t>(2 * method_.off_cache->cache_mib * 0x1p20);
    return {stride, std::max<std::size_t>(1, (span_bytes + stride - 1) / stride)};
  }
  if (!method_.slides_by_message || used_bytes == 0) return {};
  return {used_bytes, capacity_bytes / used_bytes};
}

void SeriesBuffers::select(const Size& size, bool in_place) {
  const std::size_t block_bytes = series_.block_bytes(size);
  send_slide_ = slide_for(send_blocks(series_) * block_bytes, send_capacity_bytes_);
  receive_slide_ =
      slide_for(receive_blocks(series_, in_place) * block_bytes, receive_capacity_bytes_);
  calls_vary_ = method_.root_shift || send_slide_.places > 1 || receive_slide_.places > 1;
  calls_.assign(series_.local_ranks(), {nullptr, nullptr, size.block_elements, series_.type,
                                        series_.reduction, series_.root, in_place});
  aim(0);
}

void SeriesBuffers::aim(std::uint64_t iteration) {
  const Operation& operation = *series_.operation;
  for (std::size_t local = 0; local < calls_.size(); ++local) {
    Call& call = calls_[local];
    if (method_.root_shift)
      call.root = static_cast<int>((series_.root + iteration) % series_.ranks);
    call.receive = receives_[local].get() + receive_slide_.offset_bytes(iteration);
    if (!call.in_place) {
      call.send = sends_[local].get() + send_slide_.offset_bytes(iteration);
      continue;
    }
    call.send = call.receive;
    const std::size_t own_block_bytes =
        (first_rank_ + local) * call.block_elements * call.type.bytes;
    if (operation.sent == operation.received) continue;
    if (operation.received == Blocks::per_rank) {
      call.send += own_block_bytes;
    } else if (!operation.reduces || !fabric_.rules().reduce_scatter_to_front) {
      call.receive += own_block_bytes;
    }
  }
}

bool SeriesBuffers::checkable() const {
  return !series_.benchmark->swaps || !calls_.front().in_place || fabric_.rules().swaps_in_place;
}

std::vector<Segment> SeriesBuffers::expected(int local_rank, const Pattern& pattern) const {
  const Call& call = calls_[local_rank];
  const int rank = first_rank_ + local_rank;
  std::vector<Segment> segments;
  if (series_.benchmark->root_only_sends && rank == call.root && !call.in_place &&
      !fabric_.rules().root_copies) {
    return {{call.send, call.block_elements, pattern, rank, 0}};
  }
  for (std::size_t block = 0; block < receive_blocks(series_, false); ++block) {
    const auto origin = series_.benchmark->origin(
        {rank, static_cast<int>(block), series_.ranks, call.root, call.in_place});
    if (!origin) continue;
    segments.push_back({call.receive + block * call.block_elements * call.type.bytes,
                        call.block_elements, pattern, origin->rank,
                        origin->block * call.block_elements});
  }
  return segments;
}

void SeriesBuffers::check(std::uint64_t pass, std::span<std::uint64_t> wrong) {
  aim(pass);
  const std::size_t elements = calls_.front().block_elements;
  const Pattern pattern(series_.type, series_.reduction, series_.ranks,
                        mix(elements, 2 * pass + (calls_.front().in_place ? 1 : 0)));
  for (int local = 0; local < series_.local_ranks(); ++local) {
    Memory& memory = fabric_.memory(local);
    for (const Segment& segment : expected(local, pattern)) memory.fill(segment, true);
    memory.fill(
        {calls_[local].send, send_blocks(series_) * elements, pattern, first_rank_ + local, 0},
        false);
  }
  const auto call = [&] { fabric_.run(calls_); };
  if (method_.graph_launches > 0) {
    const Fabric::Action graph = fabric_.record(call);
    graph();
    fabric_.wait();
  } else {
    call();
    fabric_.wait();
  }
  for (int local = 0; local < series_.local_ranks(); ++local) {
    for (const Segment& segment : expected(local, pattern))
      wrong[local] += fabric_.memory(local).count_wrong(segment);
  }
}

}  // namespace nbodymark
