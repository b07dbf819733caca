#include "src/sweep/check/data_check.hpp"

#include <algorithm>
#include <utility>

namespace nbodymark {
namespace {

constexpr std::size_t kGuardBytes = 256;
static_assert(kGuardBytes <= SeriesBuffers::kMarginBytes);

}  // namespace

void DataCheck::begin() {
  const bool is_defined = !series_.benchmark->swaps || !buffers_.calls(0).front().in_place ||
                          backend_.rules().swaps_in_place;
  most_wrong_.assign(series_.method.check_passes > 0 && is_defined ? series_.local_ranks() : 0, 0);
}

bool DataCheck::defines_last_of(std::uint64_t calls, std::uint64_t rounds) const {
  if (rounds == 1 && calls <= buffers_.receive_places()) return true;
  // A batch's calls may run in any order.
  if (series_.benchmark->accumulates || series_.method.batch_calls > 1) return false;
  const bool feeds_itself =
      series_.operation->reduces || series_.benchmark->swaps || series_.method.root_shift;
  return !buffers_.calls(0).front().in_place || !feeds_itself;
}

Pattern DataCheck::pattern_of(const Call& call, std::uint64_t salt) const {
  return {series_.type, series_.reduction, series_.benchmark->accumulates ? 2 : series_.ranks,
          mix(mix(call.block_elements, series_.method.first_pass), salt)};
}

std::vector<Segment> DataCheck::expected(int rank, const Call& call, const Pattern& pattern) const {
  std::vector<Segment> segments;
  if (series_.benchmark->root_only_sends && rank == call.root && !call.in_place &&
      !backend_.rules().root_copies)
    return segments;
  for (std::size_t block = 0; block < buffers_.receive_blocks(); ++block) {
    const auto origin =
        series_.benchmark->origin({rank, static_cast<int>(block), series_.ranks, call.root,
                                   call.in_place, series_.method.messaging.sync});
    if (!origin) continue;
    const int past_long =
        call.short_blocks > 0 ? origin->block - (series_.ranks - call.short_blocks) : -1;
    segments.push_back({call.receive + block * call.block_elements * call.type.bytes,
                        call.block_elements - (past_long >= 0 ? 1 : 0), pattern, origin->rank,
                        origin->block * call.block_elements - std::max(past_long, 0)});
  }
  return segments;
}

void DataCheck::prepare(std::uint64_t call, bool is_alone) {
  const std::span<const Call> calls = buffers_.calls(call);
  const Pattern pattern = pattern_of(calls.front(), data_number_);
  // Guards are valid numbers of the type, since a buffer that slides later computes with them.
  const Pattern guard_pattern = pattern_of(calls.front(), ~data_number_);
  const bool accumulates = series_.benchmark->accumulates;
  const std::size_t sent_elements = buffers_.send_blocks() * calls.front().block_elements;
  // Writing a send buffer that is still right would move it between the caches, and so change the
  // times.
  const decltype(filled_) wanted(calls.front().send, sent_elements, data_number_);
  const bool refills = std::exchange(filled_, wanted) != wanted || calls.front().in_place;
  afterwards_.resize(calls.size());
  for (int local = 0; local < std::ssize(calls); ++local) {
    const Call& own = calls[local];
    const int rank = buffers_.first_rank() + local;
    Memory& memory = backend_.memory(local);
    std::vector<Segment>& afterwards = afterwards_[local] = expected(rank, own, pattern);
    for (Segment segment : afterwards) {
      if (accumulates) segment.rank = 1;
      memory.fill(segment, !accumulates);
    }
    const Segment sent{own.send, sent_elements, pattern, accumulates ? 0 : rank, 0};
    if (refills) memory.fill(sent, false);
    if (!own.in_place) afterwards.push_back(sent);

    // No two guards are alike, so a call that moves too much cannot put one in another's place.
    std::uint64_t guard_index = 0;
    const auto guard = [&](std::span<std::byte> buffer) {
      for (std::byte* const data : {buffer.data() - kGuardBytes, buffer.data() + buffer.size()}) {
        afterwards.push_back(
            {data, kGuardBytes / own.type.bytes, guard_pattern, rank, kGuardBytes * guard_index++});
        memory.fill(afterwards.back(), false);
      }
    };
    // Where the buffers slide, the other calls of a loop rightly write beside this one.
    if (is_alone || buffers_.receive_places() == 1) guard(buffers_.writable(local, call));
    if (!own.in_place) guard({own.send, sent_elements * own.type.bytes});
  }
}

void DataCheck::inspect() {
  for (int local = 0; local < std::ssize(most_wrong_); ++local) {
    std::uint64_t wrong = 0;
    for (const Segment& segment : afterwards_[local])
      wrong += backend_.memory(local).count_wrong(segment);
    most_wrong_[local] = std::max(most_wrong_[local], wrong);
  }
}

}  // namespace nbodymark
