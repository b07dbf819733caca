#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// n2 comes before n10, so that neighbours in a rack stay together.
bool is_host_before(std::string_view a, std::string_view b);

/// "gpu3,n[07-09,12]", which Slurm expands to exactly these names.
std::string slurm_host_list(std::vector<std::string> hosts);

/// The names in such a list. Throws a usage error that begins with `what`.
std::vector<std::string> expand_host_list(std::string_view list, std::string_view what);

/// The name without its domain. An address stays whole.
std::string_view short_host_name(std::string_view name);

}  // namespace nbodymark
