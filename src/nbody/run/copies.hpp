#pragma once

#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"
#include "nbodymark/nbody/options.hpp"

namespace nbodymark {

/// The first rank of the copy that this rank of the job belongs to.
int leader_of(const Job& job, Each each, int rank);

/// Whether that rank of the job is the first of a copy.
bool leads_copy(const Job& job, Each each, int rank);

/// Where a case of `count` ranks runs, as this rank sees it.
struct CaseRanks {
  CaseRanks(const Job& job, Each each, int count);

  std::vector<int> ranks;  ///< the job's, in this rank's copy
  int busy_on_host;        ///< over all copies; they are the first of this host's ranks
  bool has_this_rank;
};

/// The columns that distinguish one copy's rows from the others'.
struct Site {
  std::string copy;  ///< empty without --each
  std::string host;
  int hosts;
  std::string device;
};

/// Collective. The site of every copy, given this rank's device.
std::vector<Site> sites_of(const Job& job, Each each, int count, const std::string& device);

}  // namespace nbodymark
