#include "src/sweep/fabric/fabric.hpp"

namespace nbodymark {

std::unique_ptr<FabricKind> gpu_fabric_kind(const Job& /*job*/, std::string_view transport,
                                            int /*gpus*/) {
  throw SharedError(
      run_error("transport {} cannot run: this build has no CUDA support", transport));
}

}  // namespace nbodymark
