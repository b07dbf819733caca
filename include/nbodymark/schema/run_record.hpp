#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nbodymark {

struct HostRecord {
  std::string name;
  std::string cpu;
  std::optional<double> cpu_ghz;
  std::vector<std::string> gpus;
  std::map<int, std::string> binding;      ///< rank → the CPUs that the launcher gave it
  std::vector<std::uint64_t> cache_bytes;  ///< of the first CPU's data caches, from L1 up
};

/// One launch: a line of NAME.runs.jsonl. The build's own details are added when it is written.
struct RunRecord {
  std::string run_id;
  std::string time;
  std::vector<std::string> command;
  std::string mpi_version;
  std::optional<std::string> cuda_version;
  std::optional<std::string> nccl_version;
  int ranks = 0;
  std::vector<HostRecord> hosts;
  std::optional<std::string> job_id;
  std::map<std::string, std::string> tuning_variables;
  std::optional<std::string> trial_length;
  /// The fewest rows that it appends if it runs to its end.
  std::optional<std::uint64_t> planned_rows;
  /// There was no CSV yet, so earlier records belong to one that is gone.
  std::optional<bool> starts_csv;
  /// By case and variant, each round's seconds for one interaction, where variants were timed.
  std::map<std::string, std::map<std::string, std::vector<double>>> variant_times;
};

std::string json_line(const RunRecord& record);

/// NAME.runs.jsonl for NAME.csv.
std::filesystem::path run_record_path(const std::filesystem::path& csv);
/// The same or, where that is absent, the one beside the file that `csv` is a link to.
std::filesystem::path find_run_records(const std::filesystem::path& csv);

struct EarlierLaunch {
  std::string trial_length;
  bool same_build;  ///< as this program: its version, commit, compiler and flags
};

/// By run_id, the driver's launches among the lines of that file that can be read.
std::map<std::string, EarlierLaunch> read_earlier_launches(const std::filesystem::path& records);

struct LaunchPlan {
  std::string run_id;
  std::vector<std::string> command;
  int ranks = 0;
  std::optional<std::uint64_t> planned_rows;
  std::optional<bool> starts_csv;
  std::vector<HostRecord> hosts;  ///< without their clocks
  std::string time;
  /// By the record's keys: mpi, cuda, nccl, version, commit, compiler and flags.
  std::map<std::string, std::string> software;
  std::map<std::string, std::string> tuning_variables;
};

/// Every launch among the lines of that file that can be read, in its order.
std::vector<LaunchPlan> read_launch_plans(const std::filesystem::path& records);

/// The tuning variables among NAME=VALUE entries, less the launcher's own, and without credentials.
std::map<std::string, std::string> tuning_variables(const std::vector<std::string>& environment);

}  // namespace nbodymark
