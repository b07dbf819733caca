#include "src/health/gpus.hpp"

namespace nbodymark {

std::vector<HostGpu> own_gpus(const Job& /*job*/) { return {}; }

GpuCopies time_copies(const HostGpu& /*gpu*/, std::size_t /*bytes*/, std::uint64_t /*seed*/) {
  throw run_error("this build has no CUDA support");
}

}  // namespace nbodymark
