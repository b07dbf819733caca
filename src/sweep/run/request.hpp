#pragma once

#include <climits>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/session/session.hpp"
#include "src/sweep/run/table.hpp"

namespace nbodymark {

/// What a size means. Nothing if it gives no row.
using SizeRule = std::optional<Size> (*)(const Series& series, std::uint64_t bytes);

/// One benchmark as a dialect has it run.
struct Task {
  const Operation* operation;
  Method method;
  SizeRule size_rule;
  std::vector<DataType> types;
};

struct SizeChoice {
  std::vector<std::uint64_t> bytes;
  std::optional<std::filesystem::path> file;  ///< that holds them instead
  bool must_fit = false;                      ///< and otherwise those that do not are skipped
  std::optional<double> memory_limit_bytes;
};

/// Every task runs with each of these that applies to it.
struct Variants {
  std::vector<Reduction> reductions{Reduction::sum};
  int root = 0;
  bool all_roots = false;
  std::optional<int> fewest_processes;  ///< as the user gave it
  int usual_fewest_processes = INT_MAX;
};

struct FabricChoice {
  std::string transport = "mpi";
  int gpus = 1;  ///< for each process
};

struct Replay {
  std::filesystem::path tensor_file;
  std::vector<std::uint64_t> fusion_bytes;
  std::vector<std::uint64_t> tensor_bytes;  ///< from that file; the one size is their sum
};

/// What a command line comes to. Nothing in it names a dialect.
struct SweepRequest {
  std::vector<Task> tasks;
  bool tasks_were_named = false;  ///< and otherwise those that cannot run are skipped
  SizeChoice sizes;
  Variants variants;
  FabricChoice fabric;
  std::optional<Replay> replay;
  bool pairs = false;
  std::uint64_t trials = 1;
  SessionOptions session;
  std::function<std::unique_ptr<Table>(const Launch&)> make_table;
};

}  // namespace nbodymark
