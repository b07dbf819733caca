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

/// One rank's transfers, or a pair's.
constexpr Operation one_sided(std::string_view name, std::string_view imb_name,
                              Blocks received = one) {
  Operation operation{.name = name,
                      .imb_name = imb_name,
                      .received = received,
                      .imb_messages = 1,
                      .one_sided = true};
  if (received == per_rank) operation.bus_factor = all_but_own;
  return operation;
}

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
    {.name = "alltoallv", .imb_name = "Alltoallv", .nccl_name = "alltoallv", .sent = per_rank,
     .received = per_rank, .bus_factor = all_but_own},
    {.name = "alltoallw", .imb_name = "Alltoallw", .sent = per_rank, .received = per_rank,
     .bus_factor = all_but_own},
    {.name = "bcast", .imb_name = "Bcast", .nccl_name = "broadcast", .rooted = true},
    {.name = "barrier", .imb_name = "Barrier", .sent = none, .received = none},
    {.name = "poll", .imb_name = "Poll", .sent = none, .received = none},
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
    // An atomic call's second block holds what it fetches, or what it compares with.
    {.name = "accumulate", .imb_name = "Accumulate", .reduces = true, .imb_messages = 1,
     .one_sided = true},
    {.name = "get_accumulate", .imb_name = "Get_accumulate", .received = two, .reduces = true,
     .imb_messages = 1, .one_sided = true},
    {.name = "fetch_and_op", .imb_name = "Fetch_and_op", .received = two, .reduces = true,
     .imb_messages = 1, .one_sided = true},
    {.name = "compare_and_swap", .imb_name = "Compare_and_swap", .sent = two, .received = two,
     .imb_messages = 1, .one_sided = true},
    one_sided("unidir_put", "Unidir_put"), one_sided("unidir_get", "Unidir_get"),
    one_sided("bidir_put", "Bidir_put"), one_sided("bidir_get", "Bidir_get"),
    one_sided("put_local", "Put_local"), one_sided("get_local", "Get_local"),
    one_sided("truly_passive_put", "Truly_passive_put"),
    one_sided("one_put_all", "One_put_all"), one_sided("one_get_all", "One_get_all", per_rank),
    one_sided("put_all_local", "Put_all_local"), one_sided("get_all_local", "Get_all_local", per_rank),
    {.name = "all_put_all", .imb_name = "All_put_all", .received = per_rank,
     .bus_factor = all_but_own, .one_sided = true},
    {.name = "all_get_all", .imb_name = "All_get_all", .received = per_rank,
     .bus_factor = all_but_own, .one_sided = true},
    {.name = "exchange_put", .imb_name = "Exchange_put", .sent = two, .received = two,
     .bus_factor = twice, .one_sided = true},
    {.name = "exchange_get", .imb_name = "Exchange_get", .sent = two, .received = two,
     .bus_factor = twice, .one_sided = true},
    {.name = "accumulate_to_root", .imb_name = "Accumulate", .reduces = true, .one_sided = true},
    {.name = "window", .imb_name = "Window", .moved_share = [](int) { return 0.0; }, .one_sided = true},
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
