#include "src/tune/mpi_t/control_variables.hpp"

#include <mpi.h>

#include <array>
#include <cstring>

#include "nbodymark/core/error.hpp"

namespace nbodymark {
namespace {

void check(int code, const char* call, const std::string& name) {
  if (code != MPI_SUCCESS) throw run_error("{} of {} failed with code {}", call, name, code);
}

std::optional<int> index_of(const std::string& name) {
  int index = 0;
  if (MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return std::nullopt;
  return index;
}

/// Empty if the variable is unknown, or its component is not loaded.
class Handle {
 public:
  explicit Handle(const std::string& name) {
    const std::optional<int> index = index_of(name);
    exists = index && MPI_T_cvar_handle_alloc(*index, nullptr, &handle, &count) == MPI_SUCCESS;
  }
  ~Handle() {
    if (exists) MPI_T_cvar_handle_free(&handle);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  int count = 0;
  bool exists = false;
};

struct Info {
  std::array<char, 8192> description{};
  MPI_T_enum values = MPI_T_ENUM_NULL;
};

Info info_of(const std::string& name) {
  Info info;
  const std::optional<int> index = index_of(name);
  if (!index) return info;
  int name_length = 0;
  auto length = static_cast<int>(info.description.size() - 1);
  int verbosity = 0;
  int binding = 0;
  int scope = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(MPI_T_cvar_get_info(*index, nullptr, &name_length, &verbosity, &type, &info.values,
                            info.description.data(), &length, &binding, &scope),
        "MPI_T_cvar_get_info", name);
  return info;
}

}  // namespace

ControlVariables::ControlVariables() {
  // Open MPI makes this the level of MPI itself.
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  check(MPI_T_init_thread(level, &level), "MPI_T_init_thread", "the library");
}

ControlVariables::~ControlVariables() { MPI_T_finalize(); }

// NOLINTBEGIN(readability-convert-member-functions-to-static): they need MPI_T to be open
std::optional<int> ControlVariables::number(const std::string& name) const {
  const Handle variable(name);
  int value = 0;
  if (!variable.exists || MPI_T_cvar_read(variable.handle, &value) != MPI_SUCCESS)
    return std::nullopt;
  return value;
}

std::string ControlVariables::text(const std::string& name) const {
  constexpr std::size_t kLongestPathBytes = 4096;  // Open MPI's count is only a guess
  const Handle variable(name);
  std::string value(variable.count + kLongestPathBytes, '\0');
  if (variable.exists) check(MPI_T_cvar_read(variable.handle, value.data()), "reading", name);
  value.resize(std::strlen(value.c_str()));
  return value;
}

std::string ControlVariables::description(const std::string& name) const {
  return info_of(name).description.data();
}

std::vector<std::pair<int, std::string>> ControlVariables::named_values(
    const std::string& name) const {
  MPI_T_enum values = info_of(name).values;
  int count = 0;
  int length = 0;
  if (values != MPI_T_ENUM_NULL)
    check(MPI_T_enum_get_info(values, &count, nullptr, &length), "MPI_T_enum_get_info", name);
  std::vector<std::pair<int, std::string>> named(count);
  for (int at = 0; at < count; ++at) {
    std::array<char, 256> word{};
    length = static_cast<int>(word.size() - 1);
    check(MPI_T_enum_get_item(values, at, &named[at].first, word.data(), &length),
          "MPI_T_enum_get_item", name);
    named[at].second = word.data();
  }
  return named;
}
// NOLINTEND(readability-convert-member-functions-to-static)

bool ControlVariables::is_writable(const std::string& name) const {
  const std::optional<int> value = number(name);
  return value && MPI_T_cvar_write(Handle(name).handle, &*value) == MPI_SUCCESS;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the library
int ControlVariables::exchange(const std::string& name, int value) {
  const std::optional<int> before = number(name);
  if (!before) throw run_error("MPI has no variable {}", name);
  check(MPI_T_cvar_write(Handle(name).handle, &value), "writing", name);
  return *before;
}

}  // namespace nbodymark
