#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace nbodymark {

enum class OperationId {
  allreduce,
  bcast,
  allgather,
  reduce,
  reduce_scatter,
  alltoall,
  gather,
  scatter,
  barrier,
  sendrecv,
  exchange,
  pingpong
};

/// A buffer's length in blocks. A block is what IMB calls the message size.
enum class Blocks { none, one, two, per_rank };

constexpr std::size_t block_count(Blocks blocks, int ranks) {
  return blocks == Blocks::per_rank ? ranks : static_cast<std::size_t>(blocks);
}

/// One block of one rank's receive buffer.
struct Destination {
  int rank;
  int block;
  int ranks;
  int root;
  bool in_place;
};

/// One block of one rank's send buffer, or that block reduced over all ranks.
struct Origin {
  static constexpr int kAllRanks = -1;
  int rank;
  int block;
};

struct Operation {
  OperationId id;
  std::string_view name;  ///< in the CSV
  std::string_view imb_name;
  std::string_view nccl_name;  ///< empty if nccl-tests lacks it
  Blocks sent;
  Blocks received;
  bool reduces = false;
  bool rooted = false;
  /// For point-to-point patterns, the messages that IMB's Mbytes/sec counts; otherwise 0.
  int imb_messages = 0;
  double (*bus_factor)(int ranks);
  /// What a destination must hold after the call; nothing if the call leaves it undefined.
  std::optional<Origin> (*origin)(const Destination&);

  /// nccl-tests' size, in blocks.
  [[nodiscard]] std::size_t total_blocks(int ranks) const {
    return sent == Blocks::per_rank || received == Blocks::per_rank ? ranks : 1;
  }
};

/// In IMB's order.
std::span<const Operation> operations();

/// By any of its names, in any letter case.
const Operation* find_operation(std::string_view name);

struct Bandwidth {
  double algorithm_gbs;
  double bus_gbs;
};

Bandwidth bandwidth_of(const Operation& operation, int ranks, double total_bytes, double time_us);

}  // namespace nbodymark
