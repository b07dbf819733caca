#include "nbodymark/transport/nccl_transport.hpp"

namespace nbodymark {

std::optional<std::string> nccl_version() { return std::nullopt; }

std::string nccl_lacks(const Operation& /*operation*/, const Call& /*call*/, int /*ranks*/,
                       int /*gpu_major_version*/) {
  throw run_error("{}", kNoNccl);
}

std::vector<std::unique_ptr<NcclTransport>> make_nccl_transports(const Communicator& /*processes*/,
                                                                 std::span<gpu::Queue> /*queues*/) {
  throw run_error("{}", kNoNccl);
}

void run_as_nccl_group(const std::function<void()>& /*calls*/) { throw run_error("{}", kNoNccl); }

}  // namespace nbodymark
