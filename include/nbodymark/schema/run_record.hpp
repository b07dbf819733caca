#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/core/messages.hpp"

namespace nbodymark {

struct HostRecord {
  std::string name;
  std::string cpu;
  std::optional<double> cpu_ghz;
  std::vector<std::string> gpus;
  std::map<int, std::string> binding;      ///< rank → the CPUs that the launcher gave it
  std::vector<std::uint64_t> cache_bytes;  ///< of the first CPU's data caches, from L1 up
  std::string slurm_name;                  ///< empty outside Slurm
  std::string switch_name;                 ///< of its leaf switch, where Slurm or --topology tells
};

struct BuildRecord {
  static BuildRecord of_this_program();
  bool operator==(const BuildRecord&) const = default;

  std::string version;
  std::string commit;
  std::string compiler;
  std::string flags;
};

/// What a run was asked to do, as its stored command line shows.
struct RunPurpose {
  bool resumes = false;
  bool measures_hosts = false;  ///< with --each or --pairs
  bool has_limits = false;
  std::string label;
  std::string osu_program;  ///< such as "osu_latency"; empty if it ran under no name of OSU's
  /// The sorted flags that decide which rows are planned, so that equal work compares equal.
  std::vector<std::string> work;
};

/// One run: a line of NAME.runs.jsonl.
struct RunRecord {
  std::string run_id;
  std::string time;
  std::vector<std::string> command;
  RunPurpose purpose;  ///< only in a record that was read
  BuildRecord build = BuildRecord::of_this_program();
  std::string mpi_version;
  std::optional<std::string> cuda_version;
  std::optional<std::string> nccl_version;
  int ranks = 0;
  std::vector<HostRecord> hosts;
  std::optional<std::string> job_id;
  std::map<std::string, std::string> tuning_variables;
  std::optional<std::string> trial_length;
  std::vector<std::string> files;   ///< the names of its CSVs, if it writes several
  std::vector<std::string> limits;  ///< the rules that a health job was given
  /// The fewest rows that it appends if it runs to its end.
  std::optional<std::uint64_t> planned_rows;
  /// There was no CSV yet, so earlier records belong to one that is gone.
  std::optional<bool> starts_csv;
  /// The timings that chose a variant: seconds per interaction, by case, variant and round.
  std::map<std::string, std::map<std::string, std::vector<double>>> variant_times;
};

/// The record of a run that starts now, less what only MPI can tell.
RunRecord begin_run_record(const std::vector<std::string>& command);

/// The thread count has its own column, and the launcher sets the other variable by itself.
inline bool may_differ_in_repeats(std::string_view variable) {
  return variable == "OMP_NUM_THREADS" || variable == "OMPI_MCA_mpi_oversubscribe";
}

/// A hash of the libraries, compiler, processors and tuning variables. In a CSV that was copied
/// without its records, it still tells unlike runs apart.
std::string setup_id(const RunRecord& record);

std::string json_line(const RunRecord& record);

/// NAME.runs.jsonl for NAME.csv.
std::filesystem::path run_record_path(const std::filesystem::path& csv);
/// The same, but if that file is absent and `csv` is a symbolic link, it looks beside the target.
std::filesystem::path find_run_records(const std::filesystem::path& csv);

/// Returns the readable records, in the file's order.
std::vector<RunRecord> read_run_records(const std::filesystem::path& path, Messages& messages);

/// The tuning variables among NAME=VALUE entries, less the launcher's own, and without credentials.
std::map<std::string, std::string> tuning_variables(const std::vector<std::string>& environment);

}  // namespace nbodymark
