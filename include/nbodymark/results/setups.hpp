#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "nbodymark/results/results.hpp"

// What the run records say of how runs differed.
namespace nbodymark {

Setup setup_of(const RunRecord& record);

using RunSet = std::set<std::size_t>;
using SetupValues = std::map<std::string, std::set<std::string>>;

RunSet runs_of(const Results& results, RowSpan rows);

/// Each name's values among those runs that have a record; "" for a variable that one lacks.
SetupValues setup_values(const Results& results, const RunSet& runs);

/// "a or b", with the first few.
std::string alternatives(const std::set<std::string>& values);

/// The column `setup`, which keeps unlike runs apart. It is empty unless one of `cases` has rows
/// of different programs, libraries, variables, compilers or processors. Then it says of every row
/// what it had of those that differ, as in "OMPI_MCA_btl=self,tcp". With `by_program_only`, the run
/// records play no part.
DataColumn setup_column(const Results& results, const Groups& cases, bool by_program_only = false);

/// Warns of what still differs within `cases`, such as the hosts.
void warn_of_pooled_differences(const Results& results, const Groups& cases,
                                std::string_view remedy, Messages& messages);

}  // namespace nbodymark
