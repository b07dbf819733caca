#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "nbodymark/collective/measurement.hpp"
#include "nbodymark/collective/plan.hpp"
#include "nbodymark/schema/collective_row.hpp"

namespace nbodymark {

/// As results name it: a simulator's never pool with real ones.
std::string transport_name(const SweepOptions& options);

/// "Bcast of 1024 bytes", in the format's meaning of size.
std::string describe_call(const SweepOptions& options, const Series& series, std::size_t elements);

/// What ran, with no results and nothing of the launch yet.
CollectiveRow blank_row(const SweepOptions& options, const Series& series, std::size_t elements);

void add_results(const Series& series, const CallTimes& times, std::optional<std::uint64_t> wrong,
                 CollectiveRow& row);

}  // namespace nbodymark
