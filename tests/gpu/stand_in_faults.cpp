// The faults that tests plant in the stand-in, which stand_in.hpp lists.

#include <cstdlib>
#include <set>

#include "tests/gpu/stand_in.hpp"

namespace nbodymark::stand_in {
namespace {

bool lists(const char* list, const std::string& word) {
  return (',' + std::string(list) + ',').find(',' + word + ',') != std::string::npos;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_runtime() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

int launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    if (const char* rank = std::getenv(name)) return std::stoi(rank);
  }
  return 0;
}

bool has_fault(const std::string& name, int gpu) {
  const char* faults = std::getenv("STAND_IN_FAULT");
  const char* ranks = std::getenv("STAND_IN_FAULT_RANKS");
  return faults != nullptr && lists(faults, name + ':' + std::to_string(gpu)) &&
         (ranks == nullptr || lists(ranks, std::to_string(launched_rank())));
}

cudaError_t planted_error(const std::string& function, int gpu) {
  static std::set<int> broken;
  if (has_fault(function, gpu)) broken.insert(gpu);
  const bool fails = broken.contains(gpu) || (!broken.empty() && has_fault("spreads", 0));
  return fails ? cudaErrorECCUncorrectable : cudaSuccess;
}

}  // namespace nbodymark::stand_in
