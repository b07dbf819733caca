#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <string_view>

// The file that --tune writes for NCCL, and the plugin reads.
namespace nbodymark::nccl_plugin {

inline constexpr const char* kFileVariable = "NCCL_TUNER_CONFIG_FILE";

// By NCCL's numbers for them.
inline constexpr std::array<std::string_view, 5> kCollectives{"broadcast", "reduce", "allgather",
                                                              "reducescatter", "allreduce"};
inline constexpr std::array<std::string_view, 7> kAlgorithms{
    "tree", "ring", "collnet_direct", "collnet_chain", "nvls", "nvls_tree", "pat"};
inline constexpr std::array<std::string_view, 3> kProtocols{"ll", "ll128", "simple"};

inline constexpr int kAnyNodes = -1;

/// One line. It also has a column for the channels, which the plugin always leaves to NCCL.
struct Row {
  int collective;
  std::size_t first_bytes;
  std::size_t last_bytes;
  int algorithm;
  int protocol;
  int nodes;
  int ranks;
};

/// Nothing if the line is not a row.
inline std::optional<Row> parse_row(const char* line) {
  std::array<std::array<char, 32>, 3> words{};
  Row row{};
  char rest = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths rule out overflow
  if (std::sscanf(line, " %31[a-z],%18zu,%18zu,%31[a-z_],%31[a-z0-9],%*9d,%9d,%9d %c",
                  words[0].data(), &row.first_bytes, &row.last_bytes, words[1].data(),
                  words[2].data(), &row.nodes, &row.ranks, &rest) != 7)
    return std::nullopt;
  const auto look_up = [](const auto& names, std::string_view word, int& number) {
    number = static_cast<int>(std::ranges::find(names, word) - names.begin());
    return number < std::ssize(names);
  };
  const bool is_known = look_up(kCollectives, words[0].data(), row.collective) &&
                        look_up(kAlgorithms, words[1].data(), row.algorithm) &&
                        look_up(kProtocols, words[2].data(), row.protocol);
  if (!is_known || row.ranks < 1 || row.first_bytes > row.last_bytes) return std::nullopt;
  return row;
}

}  // namespace nbodymark::nccl_plugin
