#include "nbodymark/schema/operations.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

using enum Blocks;

// The bus factors are nccl-tests': the traffic on the busiest link, over the size.
double twice(int /*ranks*/) { return 2; }
double all_but_own(int ranks) { return (ranks - 1.0) / ranks; }
double there_and_back(int ranks) { return 2 * all_but_own(ranks); }

// clang-format off
constexpr auto kBlocking = std::to_array<Operation>({
    {.name = "pingpong", .imb_name = "PingPong", .imb_messages = 1},
    {.name = "pingping", .imb_name = "PingPing", .imb_messages = 1},
    {.name = "sendrecv", .imb_name = "Sendrecv", .nccl_name = "sendrecv", .imb_messages = 2},
    {.name = "exchange", .imb_name = "Exchange", .sent = two, .received = two, .imb_messages = 4,
     .bus_factor = twice},
    {.name = "allreduce", .imb_name = "Allreduce", .nccl_name = "all_reduce", .reduces = true,
     .bus_factor = there_and_back},
    {.name = "reduce", .imb_name = "Reduce", .nccl_name = "reduce", .reduces = true, .rooted = true},
    {.name = "reduce_local", .imb_name = "Reduce_local", .reduces = true},
    {.name = "reduce_scatter", .imb_name = "Reduce_scatter", .nccl_name = "reduce_scatter",
     .sent = per_rank, .reduces = true, .bus_factor = all_but_own},
    {.name = "reduce_scatter_block", .imb_name = "Reduce_scatter_block", .sent = per_rank,
     .reduces = true, .bus_factor = all_but_own},
    {.name = "allgather", .imb_name = "Allgather", .nccl_name = "all_gather", .received = per_rank,
     .bus_factor = all_but_own},
    {.name = "allgatherv", .imb_name = "Allgatherv", .received = per_rank, .bus_factor = all_but_own},
    {.name = "gather", .imb_name = "Gather", .nccl_name = "gather", .received = per_rank,
     .rooted = true, .bus_factor = all_but_own},
    {.name = "gatherv", .imb_name = "Gatherv", .received = per_rank, .rooted = true,
     .bus_factor = all_but_own},
    {.name = "scatter", .imb_name = "Scatter", .nccl_name = "scatter", .sent = per_rank,
     .rooted = true, .bus_factor = all_but_own},
    {.name = "scatterv", .imb_name = "Scatterv", .sent = per_rank, .rooted = true,
     .bus_factor = all_but_own},
    {.name = "alltoall", .imb_name = "Alltoall", .nccl_name = "alltoall", .sent = per_rank,
     .received = per_rank, .bus_factor = all_but_own},
    {.name = "alltoallv", .imb_name = "Alltoallv", .sent = per_rank, .received = per_rank,
     .bus_factor = all_but_own},
    {.name = "alltoallw", .imb_name = "Alltoallw", .sent = per_rank, .received = per_rank,
     .bus_factor = all_but_own},
    {.name = "bcast", .imb_name = "Bcast", .nccl_name = "broadcast", .rooted = true},
    {.name = "barrier", .imb_name = "Barrier", .sent = none, .received = none},
    {.name = "hypercube", .imb_name = "Hypercube", .nccl_name = "hypercube", .received = per_rank,
     .moved_share = all_but_own},
    {.name = "uniband", .imb_name = "Uniband", .imb_messages = 1, .window_directions = 1},
    {.name = "biband", .imb_name = "Biband", .imb_messages = 1, .window_directions = 2},
    {.name = "put", .imb_name = "Put", .imb_messages = 1, .one_sided = true},
    {.name = "get", .imb_name = "Get", .imb_messages = 1, .one_sided = true},
    {.name = "put_bw", .imb_name = "Put_bw", .imb_messages = 1, .window_directions = 1,
     .one_sided = true},
    {.name = "get_bw", .imb_name = "Get_bw", .imb_messages = 1, .window_directions = 1,
     .one_sided = true},
    {.name = "put_bibw", .imb_name = "Put_bibw", .imb_messages = 1, .window_directions = 2,
     .one_sided = true},
});

/// Each is the blocking collective of its name without the "i".
constexpr auto kNonblocking = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"iallreduce", "Iallreduce"}, {"ireduce", "Ireduce"}, {"ireduce_scatter", "Ireduce_scatter"},
    {"ireduce_scatter_block", "Ireduce_scatter_block"}, {"iallgather", "Iallgather"},
    {"iallgatherv", "Iallgatherv"}, {"igather", "Igather"}, {"igatherv", "Igatherv"},
    {"iscatter", "Iscatter"}, {"iscatterv", "Iscatterv"}, {"ialltoall", "Ialltoall"},
    {"ialltoallv", "Ialltoallv"}, {"ialltoallw", "Ialltoallw"}, {"ibcast", "Ibcast"},
    {"ibarrier", "Ibarrier"},
});
// clang-format on

constexpr auto kOperations = [] {
  std::array<Operation, kBlocking.size() + kNonblocking.size()> all{};
  auto* next = std::ranges::copy(kBlocking, all.data()).out;
  for (const auto& [name, imb_name] : kNonblocking) {
    *next = *std::ranges::find(kBlocking, name.substr(1), &Operation::name);
    next->blocking_name = std::exchange(next->name, name);
    next->imb_name = imb_name;
    next++->nccl_name = "";
  }
  return all;
}();

}  // namespace

std::span<const Operation> operations() { return kOperations; }

const Operation* find_operation(std::string_view name) {
  const std::string wanted = lower_case(trim(name));
  for (const Operation& operation : kOperations) {
    if (wanted == operation.name || (!wanted.empty() && wanted == operation.nccl_name))
      return &operation;
  }
  return nullptr;
}

Bandwidth bandwidth_of(const Operation& operation, int ranks, double total_bytes, double time_us) {
  const double algorithm_gbs =
      total_bytes == 0 ? 0 : operation.moved_share(ranks) * total_bytes / time_us / 1e3;
  return {algorithm_gbs, algorithm_gbs * operation.bus_factor(ranks)};
}

}  // namespace nbodymark
