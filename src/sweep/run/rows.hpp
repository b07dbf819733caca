#pragma once

#include <string>

#include "nbodymark/schema/collective_row.hpp"
#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// The options of one group, or of all groups together.
CaseOptions options_of(const Series& series, std::optional<int> group = {});

/// "Bcast of 1024 bytes".
std::string describe_call(const Series& series, const Size& size);

/// A row that says what ran, but has no results or details of the run yet. Without `group`, it
/// covers all groups.
CollectiveRow blank_row(const std::string& transport, const Series& series, const Size& size,
                        std::optional<int> group = {});

void add_results(const Series& series, const CallTimes& times, std::optional<std::uint64_t> wrong,
                 CollectiveRow& row);

}  // namespace nbodymark
