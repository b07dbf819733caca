#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/core/names.hpp"
#include "nbodymark/schema/data_types.hpp"
#include "nbodymark/schema/operations.hpp"

namespace nbodymark {

enum class Format { imb, nccl };
enum class Timing { barrier, pipelined };
/// nccl-tests' -a, in its order.
enum class RankTime { first, mean, least, most };

inline constexpr std::array<Named<Format>, 2> kFormats{
    {{Format::imb, "imb"}, {Format::nccl, "nccl"}}};
inline constexpr std::array<Named<Timing>, 2> kTimings{
    {{Timing::barrier, "barrier"}, {Timing::pipelined, "pipelined"}}};

/// nccl-tests' -b, -e, -f and -i.
struct SizeRange {
  std::uint64_t first_bytes = 32 << 20;
  std::uint64_t last_bytes = 32 << 20;
  std::uint64_t factor = 1;
  std::uint64_t step_bytes = 1 << 20;
};

/// IMB's -iter and -time.
struct RepetitionRule {
  std::uint64_t most = 1000;
  std::uint64_t volume_bytes = 40 << 20;
  double seconds = 10;
};

struct OffCache {
  double cache_mib = 8;
  std::size_t line_bytes = 64;
};

/// What the user asked of a sweep, with the format's defaults filled in.
struct SweepOptions {
  std::vector<const Operation*> operations;  ///< empty for all that the transport has
  std::string transport = "mpi";
  Format format = Format::imb;
  Timing timing = Timing::barrier;

  std::vector<std::uint64_t> sizes;  ///< in the format's meaning of size
  std::optional<std::filesystem::path> size_file;
  std::optional<SizeRange> range;  ///< what the sizes were made from, if anything
  bool sizes_were_asked = false;
  std::optional<std::filesystem::path> tensor_file;
  std::vector<std::uint64_t> tensor_bytes;  ///< from that file; `sizes` is then their sum
  std::vector<std::uint64_t> fusion_bytes;
  std::optional<double> memory_limit_bytes;

  std::optional<DataType> type;  ///< by default, the format's
  bool all_types = false;
  Reduction reduction = Reduction::sum;
  bool all_reductions = false;
  int root = 0;
  bool all_roots = false;
  std::optional<int> fewest_processes;

  RepetitionRule repetitions;
  std::optional<std::uint64_t> iterations;  ///< instead of that rule
  std::optional<std::uint64_t> warmup_calls;
  std::uint64_t check_passes = 1;
  std::optional<OffCache> off_cache;
  bool root_shift = false;
  bool sync = true;
  RankTime rank_time = RankTime::mean;
  int gpus = 1;
  std::uint64_t graph_launches = 0;

  bool pairs = false;
  std::uint64_t trials = 1;
  double timeout_seconds = 600;
  std::optional<std::filesystem::path> output;
  std::string label;
};

}  // namespace nbodymark
