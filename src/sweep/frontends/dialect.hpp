#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/sweep/frontends/flags.hpp"
#include "src/sweep/frontends/sizes.hpp"

namespace nbodymark {

/// nccl-tests' -a, in its order.
enum class RankTime { first, mean, least, most };

/// An operation as it was named.
struct Chosen {
  const Operation* operation;
  bool is_pure = false;            ///< a non-blocking one, without the computation
  std::optional<bool> aggregates;  ///< for IMB's one-sided benchmarks that have both modes

  bool operator==(const Chosen&) const = default;
};

/// Takes IMB's "_pure" too. Throws a usage error that lists the names.
Chosen operation_named(std::string_view name);

/// What the flags said. IMB's and nccl-tests' may be mixed, so both write here.
struct Choices : SweepRequest {
  std::string peer_name;  ///< the program's name, if it is another tool's
  std::vector<Chosen> operations;
  Method method;
  bool has_repetition_rule = false;
  // These become the mode, once it is known that they do not conflict.
  std::optional<Replay> replay;
  bool pairs = false;
  bool guidelines = false;
  std::optional<std::filesystem::path> tuning_file;
  // IMB's.
  std::vector<Chosen> included;
  std::vector<Chosen> excluded;
  std::string iteration_policy = "dynamic";
  bool sync = true;
  bool zero_size = true;
  int window = 256;
  std::uint64_t most_unaggregated_calls = 100;
  std::optional<DataType> moved_type;
  std::optional<DataType> reduced_type;
  std::optional<std::pair<int, int>> map;
  // nccl-tests'.
  std::optional<SizeRange> range;
  std::vector<DataType> types;
  RankTime rank_time = RankTime::mean;
  int blocking = 0;
  double spread = 1;
  std::optional<std::string> json_file;
  std::optional<double> least_bus_gbs;

  [[nodiscard]] bool compares_candidates() const { return guidelines || tuning_file; }
  /// The types that the flags give that operation, or else `usual`.
  [[nodiscard]] std::vector<DataType> types_for(const Operation& operation,
                                                TypeId default_type) const;
};

/// The command line, defaults and table of IMB or nccl-tests.
struct Dialect {
  std::string_view name;
  std::string_view unsupported_flags;
  std::string_view tool;  ///< as in "IMB's -list is not supported"
  /// The default operations of the tool's program of that name; empty if there is no such program.
  std::string_view (*operations_of)(std::string_view program);
  void (*add_flags)(CommandLine& line, Choices& choices);
  /// Runs after the flags are parsed, whichever table is printed.
  void (*settle)(Choices& choices);
  void (*apply_defaults)(Choices& choices);
  Task (*task_for)(const Chosen& chosen, const Choices& choices);
  std::unique_ptr<Table> (*make_table)(const Choices& choices, const RunDescription& run);
};

const Dialect& imb_dialect();
const Dialect& nccl_dialect();

/// The operation in each of its modes, as that program has it.
std::vector<Chosen> modes_of(Chosen chosen, std::string_view program);

/// The method that results from --timing and the flags of IMB and nccl-tests.
Method method_for(const Chosen& chosen, const Choices& choices);

/// Whether it is the name of one of OSU's, IMB's or nccl-tests' programs.
bool is_peer_name(std::string_view program);

/// `only` names another tool's program, or the one operation to run; if it is empty, any may run.
/// Returns the help or version text, if that is all that was asked for. Throws usage errors.
std::optional<std::string> parse_sweep_flags(std::span<const std::string> arguments,
                                             std::string_view only, SweepRequest& request);

}  // namespace nbodymark
