#include "nbodymark/schema/operations.hpp"

#include <array>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

using enum Blocks;
using To = const Destination&;
using From = std::optional<Origin>;
constexpr int kAll = Origin::kAllRanks;

// The bus factors are nccl-tests': the traffic on the busiest link, over the size.
double once(int /*ranks*/) { return 1; }
double twice(int /*ranks*/) { return 2; }
double all_but_own(int ranks) { return (ranks - 1.0) / ranks; }
double there_and_back(int ranks) { return 2 * all_but_own(ranks); }

int neighbour(To to, int distance) { return (to.rank + to.ranks + distance) % to.ranks; }
From at_root(To to, Origin origin) { return to.rank == to.root ? From(origin) : std::nullopt; }

// clang-format off
constexpr auto kOperations = std::to_array<Operation>({
    {.id = OperationId::pingpong, .name = "pingpong", .imb_name = "PingPong",
     .sent = one, .received = one, .imb_messages = 1, .bus_factor = once,
     .origin = [](To to) { return From({to.in_place ? 0 : 1 - to.rank, 0}); }},
    {.id = OperationId::sendrecv, .name = "sendrecv", .imb_name = "Sendrecv",
     .nccl_name = "sendrecv", .sent = one, .received = one, .imb_messages = 2, .bus_factor = once,
     .origin = [](To to) { return From({neighbour(to, -1), 0}); }},
    {.id = OperationId::exchange, .name = "exchange", .imb_name = "Exchange",
     .sent = two, .received = two, .imb_messages = 4, .bus_factor = twice,
     .origin = [](To to) { return From({neighbour(to, to.block == 0 ? -1 : 1), to.block}); }},
    {.id = OperationId::allreduce, .name = "allreduce", .imb_name = "Allreduce",
     .nccl_name = "all_reduce", .sent = one, .received = one, .reduces = true,
     .bus_factor = there_and_back, .origin = [](To) { return From({kAll, 0}); }},
    {.id = OperationId::reduce, .name = "reduce", .imb_name = "Reduce", .nccl_name = "reduce",
     .sent = one, .received = one, .reduces = true, .rooted = true, .bus_factor = once,
     .origin = [](To to) { return at_root(to, {kAll, 0}); }},
    {.id = OperationId::reduce_scatter, .name = "reduce_scatter", .imb_name = "Reduce_scatter",
     .nccl_name = "reduce_scatter", .sent = per_rank, .received = one, .reduces = true,
     .bus_factor = all_but_own, .origin = [](To to) { return From({kAll, to.rank}); }},
    {.id = OperationId::allgather, .name = "allgather", .imb_name = "Allgather",
     .nccl_name = "all_gather", .sent = one, .received = per_rank, .bus_factor = all_but_own,
     .origin = [](To to) { return From({to.block, 0}); }},
    {.id = OperationId::gather, .name = "gather", .imb_name = "Gather", .nccl_name = "gather",
     .sent = one, .received = per_rank, .rooted = true, .bus_factor = all_but_own,
     .origin = [](To to) { return at_root(to, {to.block, 0}); }},
    {.id = OperationId::scatter, .name = "scatter", .imb_name = "Scatter", .nccl_name = "scatter",
     .sent = per_rank, .received = one, .rooted = true, .bus_factor = all_but_own,
     .origin = [](To to) { return From({to.root, to.rank}); }},
    {.id = OperationId::alltoall, .name = "alltoall", .imb_name = "Alltoall",
     .nccl_name = "alltoall", .sent = per_rank, .received = per_rank, .bus_factor = all_but_own,
     .origin = [](To to) { return From({to.block, to.rank}); }},
    {.id = OperationId::bcast, .name = "bcast", .imb_name = "Bcast", .nccl_name = "broadcast",
     .sent = one, .received = one, .rooted = true, .bus_factor = once,
     .origin = [](To to) { return From({to.root, 0}); }},
    {.id = OperationId::barrier, .name = "barrier", .imb_name = "Barrier",
     .sent = none, .received = none, .bus_factor = once, .origin = [](To) { return From(); }},
});
// clang-format on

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
  const double algorithm_gbs = total_bytes == 0 ? 0 : total_bytes / time_us / 1e3;
  return {algorithm_gbs, algorithm_gbs * operation.bus_factor(ranks)};
}

}  // namespace nbodymark
