#pragma once

#include <climits>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "nbodymark/results/profile.hpp"
#include "nbodymark/session/session.hpp"
#include "src/sweep/run/table.hpp"

namespace nbodymark {

/// Converts a requested size for a series. Returns nothing if that size gives no row.
using SizeRule = std::optional<Size> (*)(const Series& series, std::uint64_t bytes);

/// One benchmark, with the settings that a dialect gives it.
struct Task {
  const Operation* operation;
  Method method;
  SizeRule size_rule;
  std::vector<DataType> types;
  std::optional<RankRule> ranks;  ///< instead of the benchmark's
  /// From a profile, instead of the request's counts of processes and sizes.
  std::map<int, std::vector<std::uint64_t>> bytes_by_ranks;
};

inline constexpr std::uint64_t kEndless = UINT64_MAX;

struct SizeChoice {
  std::vector<std::uint64_t> bytes;
  std::optional<std::filesystem::path> file;  ///< that holds them instead
  bool must_fit = false;                      ///< and otherwise those that do not are skipped
  std::optional<double> memory_limit_bytes;   ///< -mem, of a rank's buffers
  std::optional<double> largest_bytes;        ///< -M, of a size over all ranks
  std::uint64_t cycles = 1;                   ///< through the sizes, within one table
};

/// The order in which the processes fill the groups.
struct Arrangement {
  std::vector<int> order;  ///< world ranks, 0 first
  std::optional<int> group_size;
};

/// Every task runs with each of these that applies to it.
struct Variants {
  std::vector<Reduction> reductions{Reduction::sum};
  int root = 0;
  bool all_roots = false;
  std::optional<int> fewest_processes;  ///< as the user gave it
  int default_fewest_processes = INT_MAX;
  bool uses_all_ranks = false;  ///< by running several groups at once
  bool reports_each_group = false;
  /// Gets the ranks in ascending order. Throws a usage error if their number does not suit.
  std::function<void(Arrangement&)> arrange = [](Arrangement&) {};
};

enum class TransportKind { mpi, cuda_mpi, nccl };
inline constexpr auto kTransports =
    std::to_array<Named<TransportKind>>({{TransportKind::mpi, "mpi"},
                                         {TransportKind::cuda_mpi, "cuda-mpi"},
                                         {TransportKind::nccl, "nccl"}});

struct BackendChoice {
  [[nodiscard]] std::string transport_name() const {
    return std::string(row_of(kTransports, transport).name);
  }

  TransportKind transport = TransportKind::mpi;
  int gpus = 1;                        ///< for each process
  bool host_without_cuda = false;      ///< in a build that has none
  bool may_be_meant_for_gpus = false;  ///< nccl-tests' sizes without --transport
  std::optional<int> half_on_host;     ///< of the ranks, under cuda-mpi
};

// What a run does with its tasks.
struct SizeSweep {};
struct AllPairs {};
struct GuidelineCheck {};
struct TuningRequest {
  std::filesystem::path file;
};
/// osu_init and osu_hello, which have no tasks.
struct StartupTest {
  void (*run)(Session&);
};
struct Replay {
  std::filesystem::path tensor_file;
  std::vector<std::uint64_t> fusion_bytes;
  std::vector<std::uint64_t> tensor_bytes;  ///< from that file; the one size is their sum
};

/// The parsed command line. Nothing in it depends on the dialect.
struct SweepRequest {
  std::vector<Task> tasks;
  bool tasks_were_named = false;  ///< and otherwise those that cannot run are skipped
  SizeChoice sizes;
  Variants variants;
  BackendChoice backend;
  std::variant<SizeSweep, Replay, AllPairs, GuidelineCheck, TuningRequest, StartupTest> mode;
  std::optional<std::filesystem::path> profile_file;
  std::vector<ProfiledRun> profiled;  ///< each application's last run, on the root
  std::array<int, 2> forks{0, 0};     ///< the idle children of ranks 0 and 1
  std::uint64_t trials = 1;
  SessionOptions session;
  std::vector<std::string> notes;  ///< for the user
  std::function<std::unique_ptr<Table>(const RunDescription&)> make_table;
};

}  // namespace nbodymark
