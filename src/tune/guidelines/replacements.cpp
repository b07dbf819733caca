#include "src/tune/guidelines/replacements.hpp"

#include <algorithm>
#include <array>
#include <cstring>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALL(function, ...) check_mpi(function(__VA_ARGS__, with.comm), #function)

namespace nbodymark {
namespace {

using With = Emulation&;

bool is_root(With with) { return with.rank == with.root; }
int total(With with) { return with.count * with.ranks; }
int total_bytes(With with) { return static_cast<int>(with.bytes) * with.ranks; }
std::byte* own_block(With with, std::byte* whole) { return whole + with.rank * with.bytes; }
/// Where a result goes that only the root may keep.
std::byte* kept_by_root(With with) { return is_root(with) ? with.receive : with.spare; }

// Equal shares of one block, which is padded in a spare buffer unless they divide it.
int equal_share(With with) { return with.shares.front(); }
bool divides(With with) { return with.count % with.ranks == 0; }
std::byte* own_share(With with, std::byte* whole) {
  return whole + static_cast<std::size_t>(with.rank) * equal_share(with) * with.element_bytes;
}
std::byte* padded(With with, std::byte* block) {
  if (divides(with)) return block;
  std::memcpy(with.other_spare, block, with.bytes);
  return with.other_spare;
}
void unpad(With with, std::byte* block, const std::byte* whole) {
  if (whole != block) std::memcpy(block, whole, with.bytes);
}

/// The own block among zeros, for a bitwise or.
std::byte* among_zeros(With with) {
  std::memset(with.other_spare, 0, total_bytes(with));
  std::memcpy(own_block(with, with.other_spare), with.send, with.bytes);
  return with.other_spare;
}

void allreduce_by_block(With with) {
  std::byte* whole = divides(with) ? with.receive : with.spare;
  CALL(MPI_Reduce_scatter_block, padded(with, with.send), own_share(with, whole), equal_share(with),
       with.type, with.op);
  CALL(MPI_Allgather, MPI_IN_PLACE, equal_share(with), with.type, whole, equal_share(with),
       with.type);
  unpad(with, with.receive, whole);
}

void allreduce_by_shares(With with) {
  CALL(MPI_Reduce_scatter, with.send,
       with.receive + with.share_displacements[with.rank] * with.element_bytes, with.shares.data(),
       with.type, with.op);
  CALL(MPI_Allgatherv, MPI_IN_PLACE, with.shares[with.rank], with.type, with.receive,
       with.shares.data(), with.share_displacements.data(), with.type);
}

void bcast_by_scatter(With with) {
  std::byte* whole = divides(with) ? with.receive : with.spare;
  if (is_root(with)) whole = padded(with, with.send);
  CALL(MPI_Scatter, whole, equal_share(with), with.type,
       unless(is_root(with), own_share(with, whole)), equal_share(with), with.type, with.root);
  CALL(MPI_Allgather, MPI_IN_PLACE, equal_share(with), with.type, whole, equal_share(with),
       with.type);
  if (!is_root(with)) unpad(with, with.receive, whole);
}

void bcast_by_allgatherv(With with) {
  with.lone_count[with.root] = with.count;
  CALL(MPI_Allgatherv, MPI_IN_PLACE, with.lone_count[with.rank], with.type,
       is_root(with) ? with.send : with.receive, with.lone_count.data(), with.zeros.data(),
       with.type);
  with.lone_count[with.root] = 0;
}

void allgather_by_alltoall(With with) {
  for (int copy = 0; copy < with.ranks; ++copy)
    std::memcpy(with.spare + copy * with.bytes, with.send, with.bytes);
  CALL(MPI_Alltoall, with.spare, with.count, with.type, with.receive, with.count, with.type);
}

void reduce_by_block(With with) {
  CALL(MPI_Reduce_scatter_block, padded(with, with.send), with.spare, equal_share(with), with.type,
       with.op);
  std::byte* whole = divides(with) ? with.receive : with.other_spare;
  CALL(MPI_Gather, with.spare, equal_share(with), with.type, whole, equal_share(with), with.type,
       with.root);
  if (is_root(with)) unpad(with, with.receive, whole);
}

void reduce_by_shares(With with) {
  CALL(MPI_Reduce_scatter, with.send, with.spare, with.shares.data(), with.type, with.op);
  CALL(MPI_Gatherv, with.spare, with.shares[with.rank], with.type, with.receive, with.shares.data(),
       with.share_displacements.data(), with.type, with.root);
}

void scatter_by_bcast(With with) {
  std::byte* whole = is_root(with) ? with.send : with.spare;
  CALL(MPI_Bcast, whole, total(with), with.type, with.root);
  std::memcpy(with.receive, own_block(with, whole), with.bytes);
}

void reduce_scatter_by_allreduce(With with) {
  CALL(MPI_Allreduce, with.send, with.spare, total(with), with.type, with.op);
  std::memcpy(with.receive, own_block(with, with.spare), with.bytes);
}

void reduce_scatter_by_scatterv(With with) {
  CALL(MPI_Reduce, with.send, with.spare, total(with), with.type, with.op, 0);
  CALL(MPI_Scatterv, with.spare, with.counts.data(), with.displacements.data(), with.type,
       with.receive, with.count, with.type, 0);
}

// clang-format off
constexpr auto kReplacements = std::to_array<Replacement>({
    {"allreduce", "Reduce+Bcast", [](With with) {
       CALL(MPI_Reduce, with.send, with.receive, with.count, with.type, with.op, 0);
       CALL(MPI_Bcast, with.receive, with.count, with.type, 0); }},
    {"allreduce", "Reduce_scatter_block+Allgather", allreduce_by_block},
    {"allreduce", "Reduce_scatter+Allgatherv", allreduce_by_shares},
    {"bcast", "Scatter+Allgather", bcast_by_scatter},
    {"bcast", "Allgatherv", bcast_by_allgatherv},
    {"allgather", "Gather+Bcast", [](With with) {
       CALL(MPI_Gather, with.send, with.count, with.type, with.receive, with.count, with.type, 0);
       CALL(MPI_Bcast, with.receive, total(with), with.type, 0); }},
    {"allgather", "Alltoall", allgather_by_alltoall},
    {"allgather", "Allreduce", [](With with) {
       CALL(MPI_Allreduce, among_zeros(with), with.receive, total_bytes(with), MPI_BYTE, MPI_BOR); }},
    {"allgather", "Allgatherv", [](With with) {
       CALL(MPI_Allgatherv, with.send, with.count, with.type, with.receive, with.counts.data(),
            with.displacements.data(), with.type); }},
    {"reduce", "Allreduce", [](With with) {
       CALL(MPI_Allreduce, with.send, kept_by_root(with), with.count, with.type, with.op); }},
    {"reduce", "Reduce_scatter_block+Gather", reduce_by_block},
    {"reduce", "Reduce_scatter+Gatherv", reduce_by_shares},
    {"gather", "Allgather", [](With with) {
       CALL(MPI_Allgather, with.send, with.count, with.type, kept_by_root(with), with.count,
            with.type); }},
    {"gather", "Reduce", [](With with) {
       CALL(MPI_Reduce, among_zeros(with), with.receive, total_bytes(with), MPI_BYTE, MPI_BOR,
            with.root); }},
    {"gather", "Gatherv", [](With with) {
       CALL(MPI_Gatherv, with.send, with.count, with.type, with.receive, with.counts.data(),
            with.displacements.data(), with.type, with.root); }},
    {"scatter", "Bcast", scatter_by_bcast},
    {"scatter", "Scatterv", [](With with) {
       CALL(MPI_Scatterv, with.send, with.counts.data(), with.displacements.data(), with.type,
            with.receive, with.count, with.type, with.root); }},
    {"alltoall", "Alltoallv", [](With with) {
       CALL(MPI_Alltoallv, with.send, with.counts.data(), with.displacements.data(), with.type,
            with.receive, with.counts.data(), with.displacements.data(), with.type); }},
    {"reduce_scatter", "Allreduce", reduce_scatter_by_allreduce},
    {"reduce_scatter", "Reduce+Scatterv", reduce_scatter_by_scatterv},
    {"reduce_scatter_block", "Allreduce", reduce_scatter_by_allreduce},
    {"reduce_scatter_block", "Reduce+Scatterv", reduce_scatter_by_scatterv},
    {"reduce_scatter_block", "Reduce+Scatter", [](With with) {
       CALL(MPI_Reduce, with.send, with.spare, total(with), with.type, with.op, 0);
       CALL(MPI_Scatter, with.spare, with.count, with.type, with.receive, with.count, with.type, 0); }},
    {"reduce_scatter_block", "Reduce_scatter", [](With with) {
       CALL(MPI_Reduce_scatter, with.send, with.receive, with.counts.data(), with.type, with.op); }},
});
// clang-format on

}  // namespace

void Emulation::prepare(const MpiRank& mpi, const Call& call) {
  root = call.root;
  send = call.send;
  receive = call.receive;
  if (count == static_cast<int>(call.block_elements)) return;
  comm = mpi.comm;
  rank = mpi.rank;
  ranks = mpi.ranks;
  type = mpi_type(call.type.id);
  op = mpi_op(call.reduction);
  count = static_cast<int>(call.block_elements);
  element_bytes = call.type.bytes;
  bytes = count * element_bytes;
  for (auto* by_rank :
       {&counts, &displacements, &shares, &share_displacements, &zeros, &lone_count})
    by_rank->assign(ranks, 0);
  for (int other = 0; other < ranks; ++other) {
    counts[other] = count;
    // This wraps only where no replacement uses it.
    displacements[other] = static_cast<int>(other * call.block_elements);
    shares[other] = count / ranks + (other < count % ranks ? 1 : 0);
    share_displacements[other] = other * (count / ranks) + std::min(other, count % ranks);
  }
}

std::span<const Replacement> replacements() { return kReplacements; }

void call_in_pieces(MpiRank& mpi, const Operation& operation, const Call& call, std::size_t pieces,
                    std::byte* spare, std::byte* other_spare) {
  const bool has_all_blocks = !operation.rooted || mpi.rank == call.root;
  const bool packs = has_all_blocks && operation.sent == Blocks::per_rank;
  const bool unpacks = has_all_blocks && operation.received == Blocks::per_rank;
  const std::size_t block_bytes = call.block_elements * call.type.bytes;
  const std::size_t longest = (call.block_elements + pieces - 1) / pieces;
  Call piece = call;
  for (std::size_t done = 0; done < call.block_elements; done += longest) {
    piece.block_elements = std::min(longest, call.block_elements - done);
    const std::size_t bytes = piece.block_elements * call.type.bytes;
    std::byte* const send = call.send + done * call.type.bytes;
    std::byte* const receive = call.receive + done * call.type.bytes;
    piece.send = packs ? spare : send;
    piece.receive = unpacks ? other_spare : receive;
    for (int block = 0; packs && block < mpi.ranks; ++block)
      std::memcpy(spare + block * bytes, send + block * block_bytes, bytes);
    mpi.run(piece);
    for (int block = 0; unpacks && block < mpi.ranks; ++block)
      std::memcpy(receive + block * block_bytes, other_spare + block * bytes, bytes);
  }
}

}  // namespace nbodymark
