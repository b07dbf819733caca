#include "src/health/gpus.hpp"

namespace nbodymark {
namespace {

[[noreturn]] void refuse_gpus() { throw run_error("{}", allreduce_skip_reason()); }

}  // namespace

GpuSurvey survey_gpus(const Job& /*job*/) { return {}; }

std::string allreduce_skip_reason() { return "this build has no CUDA support"; }

void require_working(const HostGpu& /*gpu*/) { refuse_gpus(); }

GpuTrials test_gpu_memory(const HostGpu& /*gpu*/, std::uint64_t /*seed*/) { refuse_gpus(); }

HostCopies time_host_copies(const HostGpu& /*gpu*/, std::uint64_t /*seed*/) { refuse_gpus(); }

PeerAccess peer_access(const HostGpu& /*from*/, const HostGpu& /*to*/) { refuse_gpus(); }

GpuTrials time_peer_copies(const HostGpu& /*from*/, const HostGpu& /*to*/, std::uint64_t /*seed*/) {
  refuse_gpus();
}

GpuTrials time_allreduce(const Communicator& /*processes*/, const AllreduceSetup& /*setup*/) {
  refuse_gpus();
}

}  // namespace nbodymark
