#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace nbodymark {

/// A buffer's length in blocks. A block is what IMB calls the message size.
enum class Blocks { none, one, two, per_rank };

constexpr std::size_t block_count(Blocks blocks, int ranks) {
  return blocks == Blocks::per_rank ? ranks : static_cast<std::size_t>(blocks);
}

/// Describes an operation, for both the code that prints its tables and the code that imports them.
struct Operation {
  std::string_view name;  ///< in the CSV
  std::string_view imb_name;
  std::string_view nccl_name;  ///< empty if nccl-tests lacks it
  Blocks sent = Blocks::one;
  Blocks received = Blocks::one;
  bool reduces = false;
  bool rooted = false;
  /// For point-to-point patterns, the messages that IMB's Mbytes/sec counts; otherwise 0.
  int imb_messages = 0;
  double (*bus_factor)(int ranks) = [](int) { return 1.0; };
  /// The share of the size that nccl-tests' algbw counts.
  double (*moved_share)(int ranks) = [](int) { return 1.0; };
  std::string_view blocking_name;  ///< the blocking form of a non-blocking collective
  /// 1 or 2 for a benchmark with a window of messages in flight. Its time is then per message.
  int window_directions = 0;
  bool one_sided = false;

  [[nodiscard]] bool is_nonblocking() const { return !blocking_name.empty(); }
  [[nodiscard]] bool is_windowed() const { return window_directions > 0; }
  [[nodiscard]] bool is_collective() const { return imb_messages == 0; }
  [[nodiscard]] bool moves_data() const { return sent != Blocks::none; }
  [[nodiscard]] bool has_block_per_rank() const {
    return sent == Blocks::per_rank || received == Blocks::per_rank;
  }
  /// nccl-tests' size, in blocks.
  [[nodiscard]] std::size_t total_blocks(int ranks) const {
    return has_block_per_rank() ? ranks : 1;
  }
};

std::span<const Operation> operations();

/// Finds an operation by any of its names, in any letter case; null if there is none.
const Operation* find_operation(std::string_view name);

struct Bandwidth {
  double algorithm_gbs;
  double bus_gbs;
};

Bandwidth bandwidth_of(const Operation& operation, int ranks, double total_bytes, double time_us);

}  // namespace nbodymark
