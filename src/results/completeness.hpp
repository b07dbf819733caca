#pragma once

#include <vector>

#include "src/results/repeats.hpp"

namespace nbodymark {

/// Lists the runs of the last file, with their records, and says of each whether the file holds all
/// its rows. Where files are compared, rows that an earlier file has belong to the base.
void add_runs(Results& results, std::vector<RunRecord> records, const std::vector<Repeat>& repeats,
              bool has_base);

}  // namespace nbodymark
