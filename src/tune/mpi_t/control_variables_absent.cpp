// For an MPI without the tools interface, such as SimGrid's.

#include "nbodymark/core/error.hpp"
#include "src/tune/mpi_t/control_variables.hpp"

namespace nbodymark {

ControlVariables::ControlVariables() { throw usage_error("this build's MPI has no MPI_T"); }
ControlVariables::~ControlVariables() = default;

std::optional<int> ControlVariables::number(const std::string& /*name*/) const { return {}; }
std::string ControlVariables::text(const std::string& /*name*/) const { return ""; }
std::string ControlVariables::description(const std::string& /*name*/) const { return ""; }
std::vector<std::pair<int, std::string>> ControlVariables::named_values(
    const std::string& /*name*/) const {
  return {};
}
bool ControlVariables::is_writable(const std::string& /*name*/) const { return false; }
int ControlVariables::exchange(const std::string& /*name*/, int /*value*/) { return 0; }

}  // namespace nbodymark
