#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/core/command_line.hpp"
#include "src/sweep/dialects/sizes.hpp"
#include "src/sweep/run/request.hpp"

namespace nbodymark {

inline constexpr std::uint64_t kMostCalls = 10'000'000;  // each one's time may be kept

/// nccl-tests' -a, in its order.
enum class RankTime { first, mean, least, most };

/// What the flags said. IMB's and nccl-tests' may be mixed, so both write here.
struct Choices : SweepRequest {
  std::vector<const Operation*> operations;
  Method method;
  bool has_repetition_rule = false;
  bool sync = true;
  std::optional<SizeRange> range;
  std::vector<DataType> types;
  RankTime rank_time = RankTime::mean;
};

/// One tool's command line, defaults and table.
struct Dialect {
  std::string_view name;
  std::string_view unsupported_flags;
  std::string_view tool;  ///< as in "IMB's -list is not supported"
  void (*add_flags)(CommandLine& line, Choices& choices);
  void (*apply_defaults)(Choices& choices);
  Task (*task_for)(const Operation& operation, const Choices& choices);
  std::unique_ptr<Table> (*make_table)(const Choices& choices, const Launch& launch);
};

const Dialect& imb_dialect();
const Dialect& nccl_dialect();

/// The method that --timing and the flags of IMB and nccl-tests come to.
Method method_for(const Operation& operation, const Choices& choices);

/// For a program that runs `only` that operation or, if it is empty, any. Returns the help or
/// version text, if that is all that was asked for. Throws usage errors.
std::optional<std::string> parse_sweep_flags(std::span<const std::string> arguments,
                                             std::string_view only, SweepRequest& request);

}  // namespace nbodymark
