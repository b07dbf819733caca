#pragma once

#include <string>

#include "nbodymark/schema/collective_row.hpp"
#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// Of one group, or else of all together.
CaseOptions options_of(const Series& series, std::optional<int> group = {});

/// "Bcast of 1024 bytes".
std::string describe_call(const Series& series, const Size& size);

/// What ran, with no results and nothing of the launch yet. `group` is the one that it is of, if it
/// is not of all.
CollectiveRow blank_row(const std::string& transport, const Series& series, const Size& size,
                        std::optional<int> group = {});

void add_results(const Series& series, const CallTimes& times, std::optional<std::uint64_t> wrong,
                 CollectiveRow& row);

}  // namespace nbodymark
