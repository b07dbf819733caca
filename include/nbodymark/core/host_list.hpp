#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// n2 comes before n10, so that neighbours in a rack stay together.
bool is_host_before(std::string_view a, std::string_view b);

/// "gpu3,n[07-09,12]", which Slurm expands to exactly these names.
std::string slurm_host_list(std::vector<std::string> hosts);

}  // namespace nbodymark
