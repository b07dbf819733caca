#pragma once

#include <string>
#include <vector>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/comm/cores.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/schema/run_record.hpp"

namespace nbodymark {

/// The layout of the MPI job, which every rank knows.
struct Job {
  std::vector<std::string> command;
  Communicator world;
  Communicator host;                    ///< the ranks on this one's host
  std::vector<std::string> host_names;  ///< by rank
  std::vector<int> host_leaders;        ///< by rank: the lowest rank on its host
  std::vector<int> local_ranks;         ///< by rank: its rank within its host
  HostCores cores;

  /// How many hosts ranks [0, ranks) are on, and how many of them are on this one.
  [[nodiscard]] int hosts_of_first(int ranks) const;
  [[nodiscard]] int local_among_first(int ranks) const;

  /// "rank 3 on node17".
  [[nodiscard]] std::string describe(int rank) const;
  /// "node17:1", with the rank within the host, which also picks its cores and its GPU.
  [[nodiscard]] std::string slot_name(int rank) const;
};

/// Collective.
Job describe_job(std::span<char*> arguments, const Communicator& world);

/// Collective. Adds each rank's `own` GPUs to its host in the record.
void add_gpus_to_hosts(const Communicator& world, const std::vector<std::string>& own,
                       RunRecord& record);

/// Collective. Prints the first rank's `warning` that is not empty, with how many ranks had one.
void warn_once(const Job& job, const std::string& warning);

/// Collective. Throws a shared usage error if a host's ranks together need more than it has.
void require_memory(const Job& job, double rank_bytes, const std::string& what);

}  // namespace nbodymark
