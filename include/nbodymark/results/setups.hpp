#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "nbodymark/results/results.hpp"

// Finds differences between the setups of runs, from their run records.
namespace nbodymark {

Setup setup_of(const RunRecord& record);

using RunSet = std::set<std::size_t>;
using SetupValues = std::map<std::string, std::set<std::string>>;

RunSet runs_of(const Results& results, RowSpan rows);

/// The values of each setting in the runs that have a record. A variable that a run lacks is "".
SetupValues setup_values(const Results& results, const RunSet& runs);

/// "a or b", with the first few.
std::string alternatives(const std::set<std::string>& values);

/// The column `setup`, which keeps unlike runs apart. It is empty unless one of `cases` mixes
/// programs, libraries, variables, compilers or processors. Then it gives each row's values of the
/// settings that differ, as in "OMPI_MCA_btl=self,tcp". With `by_program_only`, the run records are
/// ignored.
DataColumn setup_column(const Results& results, const Groups& cases, bool by_program_only = false);

/// Warns of what still differs within `cases`, such as the hosts.
void warn_of_pooled_differences(const Results& results, const Groups& cases,
                                std::string_view remedy, Messages& messages);

}  // namespace nbodymark
