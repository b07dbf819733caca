#include "src/sweep/timing/buffers.hpp"

#include <algorithm>
#include <climits>

namespace nbodymark {
namespace {

std::size_t blocks_of(const Series& series, Blocks shape) {
  const Messaging& messaging = series.method.messaging;
  return block_count(shape, series.ranks) * (messaging.separate_buffers ? messaging.window : 1);
}

std::size_t send_blocks(const Series& series) { return blocks_of(series, series.operation->sent); }

/// In place, the receive buffer holds what is sent too.
std::size_t receive_blocks(const Series& series, bool in_place) {
  return std::max(blocks_of(series, series.operation->received),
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
  const double sent = send_capacity_bytes(series, size);
  const double received = receive_capacity_bytes(series, size);
  // A fusion buffer is at most as large as what is sent.
  return (series.fusion_bytes ? 2 : 1) * sent + received +
         series.method.spare_buffers * std::max(sent, received);
}

double library_bytes_needed(const Series& series, const Size& size) {
  const Operation& operation = *series.operation;
  const bool in_place = series.method.in_place.back();
  const auto sent = static_cast<double>(send_blocks(series));
  if (operation.reduces) {
    // Open MPI's Reduce_scatter holds two copies of the whole input. A longer block goes in pieces.
    const std::size_t elements = std::min<std::size_t>(size.block_elements, INT_MAX);
    return 2.5 * sent * static_cast<double>(elements * series.type.bytes);
  }
  // Algorithms that forward blocks, or swap them in place, keep a copy.
  if (!operation.has_block_per_rank() && !(series.benchmark->swaps && in_place)) return 0;
  return 1.25 * (sent + static_cast<double>(receive_blocks(series, in_place))) *
         static_cast<double>(series.block_bytes(size));
}

SeriesBuffers::SeriesBuffers(Fabric& fabric, const Series& series, int process)
    : fabric_(fabric),
      series_(series),
      method_(series.method),
      first_rank_(process * series.local_ranks()) {
  const Size largest = std::ranges::max(series.sizes, {}, &Size::block_elements);
  send_capacity_bytes_ = static_cast<std::size_t>(send_capacity_bytes(series, largest));
  receive_capacity_bytes_ = static_cast<std::size_t>(receive_capacity_bytes(series, largest));
  fabric.select(*series.operation, method_.messaging);
  for (int local = 0; local < series.local_ranks(); ++local) {
    sends_.push_back(allocate(local, send_capacity_bytes_, Exposed::send));
    receives_.push_back(allocate(local, receive_capacity_bytes_, Exposed::receive));
  }
}

std::shared_ptr<std::byte> SeriesBuffers::allocate(int local_rank, std::size_t bytes,
                                                   Exposed role) {
  // At least a byte more, so that even empty buffers differ: MPI refuses one address for both.
  const std::size_t alignment = method_.alignment_bytes;
  if (series_.benchmark->exposed == role) return fabric_.expose(bytes + 1);
  std::shared_ptr<std::byte> whole = fabric_.memory(local_rank).allocate(bytes + alignment);
  const std::size_t past_bytes = reinterpret_cast<std::uintptr_t>(whole.get()) % alignment;
  return {whole, whole.get() + (alignment - past_bytes) % alignment};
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
  calls_.assign(series_.local_ranks(),
                {nullptr, nullptr, size.block_elements, series_.type, series_.reduction,
                 series_.root, in_place, size.short_blocks});
  filled_ = {};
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

bool SeriesBuffers::defines_last_of(std::uint64_t calls, std::uint64_t rounds) const {
  if (rounds == 1 && calls <= receive_slide_.places) return true;
  // A batch's calls may run in any order.
  if (series_.benchmark->accumulates || method_.batch_calls > 1) return false;
  const bool feeds_itself =
      series_.operation->reduces || series_.benchmark->swaps || method_.root_shift;
  return !calls_.front().in_place || !feeds_itself;
}

Pattern SeriesBuffers::pattern_of(std::uint64_t pass) const {
  const Call& call = calls_.front();
  return {series_.type, series_.reduction, series_.benchmark->accumulates ? 2 : series_.ranks,
          mix(call.block_elements, 2 * pass + (call.in_place ? 1 : 0))};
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
    const auto origin =
        series_.benchmark->origin({rank, static_cast<int>(block), series_.ranks, call.root,
                                   call.in_place, method_.messaging.sync});
    if (!origin) continue;
    const int past_long =
        call.short_blocks > 0 ? origin->block - (series_.ranks - call.short_blocks) : -1;
    segments.push_back({call.receive + block * call.block_elements * call.type.bytes,
                        call.block_elements - (past_long >= 0 ? 1 : 0), pattern, origin->rank,
                        origin->block * call.block_elements - std::max(past_long, 0)});
  }
  return segments;
}

void SeriesBuffers::poison(std::uint64_t call, std::uint64_t pass) {
  aim(call);
  const Pattern pattern = pattern_of(pass);
  const bool accumulates = series_.benchmark->accumulates;
  // Writing a send buffer that is still right would move it between the caches, and so change the
  // times.
  const std::pair<const std::byte*, std::uint64_t> wanted(calls_.front().send, pass);
  const bool refills = std::exchange(filled_, wanted) != wanted || calls_.front().in_place;
  for (int local = 0; local < series_.local_ranks(); ++local) {
    const Call& own = calls_[local];
    Memory& memory = fabric_.memory(local);
    for (Segment segment : expected(local, pattern)) {
      if (accumulates) segment.rank = 1;
      if (own.in_place || segment.data != own.send) memory.fill(segment, !accumulates);
    }
    if (!refills) continue;
    memory.fill({own.send, send_blocks(series_) * own.block_elements, pattern,
                 accumulates ? 0 : first_rank_ + local, 0},
                false);
  }
}

void SeriesBuffers::count_wrong(std::uint64_t call, std::uint64_t pass,
                                std::span<std::uint64_t> most_wrong) {
  aim(call);
  for (int local = 0; local < series_.local_ranks(); ++local) {
    std::uint64_t wrong = 0;
    for (const Segment& segment : expected(local, pattern_of(pass)))
      wrong += fabric_.memory(local).count_wrong(segment);
    most_wrong[local] = std::max(most_wrong[local], wrong);
  }
}

}  // namespace nbodymark
