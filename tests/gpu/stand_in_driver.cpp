// A libcuda.so.1 that cannot start. It supports the CUDA of STAND_IN_DRIVER_VERSION, and its cuInit
// returns the code in STAND_IN_DRIVER_ERROR.

#include <cstdlib>
#include <string>
#include <string_view>

namespace {

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

int cuDriverGetVersion(int* version) {
  *version = number_in("STAND_IN_DRIVER_VERSION");
  return 0;
}

int cuInit(unsigned /*flags*/) { return number_in("STAND_IN_DRIVER_ERROR"); }

int cuGetProcAddress_v2(const char* symbol, void** function, int /*version*/,
                        unsigned long long /*flags*/, int* status) {
  const std::string_view name = symbol;
  *function = nullptr;
  if (name == "cuDriverGetVersion") *function = reinterpret_cast<void*>(cuDriverGetVersion);
  if (name == "cuInit") *function = reinterpret_cast<void*>(cuInit);
  if (name == "cuGetProcAddress") *function = reinterpret_cast<void*>(cuGetProcAddress_v2);
  if (status != nullptr) *status = *function == nullptr ? 1 : 0;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
