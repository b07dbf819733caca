#include "src/sweep/backends/backend.hpp"

namespace nbodymark {

bool build_has_cuda() { return false; }

void prepare_cuda_mpi() {}

bool has_gpus(const Job& /*job*/) { return false; }

std::unique_ptr<SweepBackendKind> gpu_backend_kind(const Job& /*job*/, std::string_view transport,
                                                   int /*gpus*/, bool /*own_on_host*/) {
  throw SharedError(
      run_error("transport {} cannot run: this build has no CUDA support. Use --transport mpi to "
                "time host memory",
                transport));
}

}  // namespace nbodymark
