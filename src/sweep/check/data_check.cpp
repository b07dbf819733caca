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
  if (series_.benchmark->operands != Operands::none || series_.method.batch_calls > 1) return false;
  const bool feeds_itself =
      series_.operation->reduces || series_.benchmark->swaps || series_.method.root_shift;
  return !buffers_.calls(0).front().in_place || !feeds_itself;
}

Pattern DataCheck::pattern_of(const Call& call, std::uint64_t salt) const {
  const Operands operands = series_.benchmark->operands;
  const int ranks =
      operands == Operands::two ? 2 : series_.ranks + (operands == Operands::none ? 0 : 1);
  // The terms of a sum differ from each other, which a compare-and-swap needs.
  const bool as_terms = operands != Operands::none && series_.reduction == Reduction::none;
  return {series_.type, as_terms ? Reduction::sum : series_.reduction, ranks,
          mix(mix(call.block_elements, series_.method.first_pass), salt)};
}

std::vector<Segment> DataCheck::unevenly_received(int rank, const Call& call,
                                                  const Pattern& pattern) const {
  std::vector<Segment> segments;
  std::byte* data = call.receive;
  for (int from = 0; from < series_.ranks; ++from) {
    std::uint64_t first_index = 0;
    for (int to = 0; to < rank; ++to) first_index += uneven_elements(call, from, to, series_.ranks);
    segments.push_back(
        {data, uneven_elements(call, from, rank, series_.ranks), pattern, from, first_index});
    data += segments.back().elements * call.type.bytes;
  }
  return segments;
}

std::vector<Segment> DataCheck::received(int rank, const Call& call, const Pattern& pattern,
                                         OriginOf origin_of) const {
  std::vector<Segment> segments;
  if (series_.benchmark->root_only_sends && rank == call.root && !call.in_place &&
      !backend_.rules().root_copies)
    return segments;
  for (std::size_t block = 0; block < buffers_.receive_blocks(); ++block) {
    const auto origin = origin_of({rank, static_cast<int>(block), series_.ranks, call.root,
                                   call.in_place, series_.method.messaging, data_number_ % 2 == 1});
    if (!origin) continue;
    const int past_long =
        call.short_blocks > 0 ? origin->block - (series_.ranks - call.short_blocks) : -1;
    std::size_t elements = call.block_elements - (past_long >= 0 ? 1 : 0);
    if (series_.benchmark->moves_one_element) elements = std::min<std::size_t>(elements, 1);
    segments.push_back({call.receive + block * call.block_elements * call.type.bytes, elements,
                        pattern, origin->rank,
                        origin->block * call.block_elements - std::max(past_long, 0)});
  }
  return segments;
}

void DataCheck::prepare(std::uint64_t call, bool is_alone) {
  const std::span<const Call> calls = buffers_.calls(call);
  const Pattern pattern = pattern_of(calls.front(), data_number_);
  // Guards are valid numbers of the type, since a buffer that slides later computes with them.
  const Pattern guard_pattern = pattern_of(calls.front(), ~data_number_);
  const Benchmark& benchmark = *series_.benchmark;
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
    std::vector<Segment>& afterwards = afterwards_[local] =
        own.spread > 0 ? unevenly_received(rank, own, pattern)
                       : received(rank, own, pattern, benchmark.origin);
    for (const Segment& segment : afterwards) memory.fill(segment, true);
    for (const Segment& segment : received(rank, own, pattern, benchmark.before))
      memory.fill(segment, false);
    const Segment sent{own.send, sent_elements, pattern,
                       benchmark.operands == Operands::two ? 0 : rank, 0};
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
