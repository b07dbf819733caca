#include "src/sweep/timing/buffers.hpp"

#include <algorithm>
#include <climits>

namespace nbodymark {
namespace {

std::size_t blocks_sent(const Series& series, int buffers) {
  return block_count(series.operation->sent, series.ranks) * buffers;
}

/// In place, the receive buffer holds what is sent too.
std::size_t blocks_held(const Series& series, int buffers, bool in_place) {
  return std::max(block_count(series.operation->received, series.ranks) * buffers,
                  in_place ? blocks_sent(series, buffers) : 0);
}

/// In doubles, since a size that will be refused may overflow anything else.
double capacity_bytes(const Series& series, std::size_t blocks, const Size& size) {
  const double used = static_cast<double>(blocks) * static_cast<double>(series.block_bytes(size));
  const auto& off = series.method.off_cache;
  return off ? used + 2 * off->cache_mib * 0x1p20 + 2 * static_cast<double>(off->line_bytes) : used;
}

double send_capacity_bytes(const Series& series, const Size& size) {
  return capacity_bytes(series, blocks_sent(series, series.method.messaging.buffers()), size);
}

double receive_capacity_bytes(const Series& series, const Size& size) {
  const Method& method = series.method;
  return capacity_bytes(
      series, blocks_held(series, method.messaging.buffers(), method.in_place.back()), size);
}

double window_check_bytes(const Series& series, const Size& size) {
  return window_check_buffers(series, size) * static_cast<double>(series.block_bytes(size));
}

}  // namespace

int window_check_buffers(const Series& series, const Size& size) {
  constexpr std::size_t kMostBytes = 64 << 20;  // a longer window is checked in several rounds
  const Messaging& messaging = series.method.messaging;
  // A simulator holds all its ranks' buffers in one process.
  if (messaging.window == 1 || messaging.separate_buffers || series.method.check_passes == 0 ||
      is_simulated())
    return 1;
  return static_cast<int>(std::clamp<std::size_t>(
      kMostBytes / std::max<std::size_t>(series.block_bytes(size), 1), 2, messaging.window));
}

double buffer_bytes_needed(const Series& series, const Size& size) {
  const double sent = std::max(send_capacity_bytes(series, size), window_check_bytes(series, size));
  const double received =
      std::max(receive_capacity_bytes(series, size), window_check_bytes(series, size));
  // A fusion buffer is at most as large as what is sent.
  return (series.fusion_bytes ? 2 : 1) * sent + received +
         series.method.spare_buffers * std::max(sent, received);
}

double library_bytes_needed(const Series& series, const Size& size) {
  const Operation& operation = *series.operation;
  const bool in_place = series.method.in_place.back();
  const int buffers = series.method.messaging.buffers();
  const auto sent = static_cast<double>(blocks_sent(series, buffers));
  if (operation.reduces) {
    // Open MPI's Reduce_scatter holds two copies of the whole input. A longer block goes in pieces.
    const std::size_t elements = std::min<std::size_t>(size.block_elements, INT_MAX);
    return 2.5 * sent * static_cast<double>(elements * series.type.bytes);
  }
  // Algorithms that forward blocks, or swap them in place, keep a copy.
  if (!operation.has_block_per_rank() && !(series.benchmark->swaps && in_place)) return 0;
  return 1.25 * (sent + static_cast<double>(blocks_held(series, buffers, in_place))) *
         static_cast<double>(series.block_bytes(size));
}

SeriesBuffers::SeriesBuffers(SweepBackend& backend, const Series& series, int process)
    : backend_(backend),
      series_(series),
      method_(series.method),
      messaging_(method_.messaging),
      first_rank_(process * series.local_ranks()) {
  const Size largest = std::ranges::max(series.sizes, {}, &Size::block_elements);
  send_capacity_bytes_ = static_cast<std::size_t>(send_capacity_bytes(series, largest));
  receive_capacity_bytes_ = static_cast<std::size_t>(receive_capacity_bytes(series, largest));
  std::size_t check_bytes = 0;
  for (const Size& size : series.sizes)
    check_bytes = std::max(check_bytes, static_cast<std::size_t>(window_check_bytes(series, size)));
  backend.select(*series.operation, messaging_);
  sends_ = allocate(std::max(send_capacity_bytes_, check_bytes), Exposed::send);
  receives_ = allocate(std::max(receive_capacity_bytes_, check_bytes), Exposed::receive);
}

std::vector<std::shared_ptr<std::byte>> SeriesBuffers::allocate(std::size_t bytes, Exposed role) {
  const bool is_exposed = series_.benchmark->exposed == role;
  // All ranks must have their data at the same offset in an MPI window.
  const std::size_t alignment = is_exposed ? 1 : method_.alignment_bytes;
  bytes += 2 * kMarginBytes + alignment;
  std::vector<std::shared_ptr<std::byte>> buffers;
  std::vector<std::span<std::byte>> wholes;
  for (int local = 0; local < series_.local_ranks(); ++local) {
    std::shared_ptr<std::byte> whole =
        is_exposed ? backend_.expose(bytes) : backend_.memory(local).allocate(bytes);
    wholes.emplace_back(whole.get(), bytes);
    std::byte* const first = whole.get() + kMarginBytes;
    const std::size_t past_bytes = reinterpret_cast<std::uintptr_t>(first) % alignment;
    buffers.emplace_back(std::move(whole), first + (alignment - past_bytes) % alignment);
  }
  if (method_.registration != Registration::none)
    registrations_.push_back(backend_.register_buffers(wholes, method_.registration));
  return buffers;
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
  send_slide_ = slide_for(send_blocks() * block_bytes, send_capacity_bytes_);
  receive_slide_ = slide_for(blocks_held(series_, messaging_.buffers(), in_place) * block_bytes,
                             receive_capacity_bytes_);
  calls_.assign(series_.local_ranks(),
                {nullptr, nullptr, size.block_elements, series_.type, series_.reduction,
                 series_.root, in_place, size.short_blocks, method_.spread});
  shift_root(false);
}

void SeriesBuffers::shift_root(bool shifts) {
  shifts_root_ = shifts || method_.root_shift;
  calls_vary_ = shifts_root_ || send_slide_.places > 1 || receive_slide_.places > 1;
  aim(0, 0, calls_);
}

void SeriesBuffers::aim(std::uint64_t iteration, int first_local_rank,
                        std::span<Call> calls) const {
  const Operation& operation = *series_.operation;
  for (std::size_t at = 0; at < calls.size(); ++at) {
    const std::size_t local = first_local_rank + at;
    Call& call = calls[at];
    call.root =
        shifts_root_ ? static_cast<int>((series_.root + iteration) % series_.ranks) : series_.root;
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
    } else if (!operation.reduces || !backend_.rules().reduce_scatter_to_front) {
      call.receive += own_block_bytes;
    }
  }
}

void SeriesBuffers::spread_window(int check_buffers, int first_apart) {
  messaging_.check_buffers = check_buffers;
  messaging_.first_apart = first_apart;
  backend_.select(*series_.operation, messaging_);
}

std::size_t SeriesBuffers::send_blocks() const {
  return blocks_sent(series_, messaging_.buffers());
}

std::size_t SeriesBuffers::receive_blocks() const {
  return blocks_held(series_, messaging_.buffers(), false);
}

std::span<std::byte> SeriesBuffers::writable(int local_rank, std::uint64_t iteration) const {
  const Call& call = calls_[local_rank];
  std::size_t elements =
      blocks_held(series_, messaging_.buffers(), call.in_place) * call.block_elements;
  if (!call.in_place && first_rank_ + local_rank >= series_.ranks - call.short_blocks) --elements;
  return {receives_[local_rank].get() + receive_slide_.offset_bytes(iteration),
          elements * call.type.bytes};
}

}  // namespace nbodymark
