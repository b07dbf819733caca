#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "src/nbody/run/cases.hpp"

// Chooses the kernel variant that a case runs.
namespace nbodymark {

/// For --variant: the backend's best guess, untimed.
inline constexpr const char* kModelVariant = "model";

/// Gives the case that variant, if its backend has one of that name for its kernel and precision.
bool take_variant(Case& shape, const std::string& name);

/// Applies --variant to the cases that know the name, and throws a usage error if none does.
void pin_variant(std::vector<CaseGroup>& groups, const std::string& name);

/// Removes each case of `auto` whose kernel has turned out to be that of another case.
void drop_repeats(CaseGroup& cases);

/// The variants that the backend has in any precision, as a shell would expand them:
/// "direct-r{1,2}-w{4,8} symmetric-{accel,force}".
std::string list_variants(const Backend& backend);

/// The candidate with the lowest median time. It must beat the first by 3%, so that noise seldom
/// changes the bits of a run.
std::size_t fastest_candidate(const std::vector<std::vector<double>>& times);

}  // namespace nbodymark
