#include "nbodymark/transport/nccl_transport.hpp"

namespace nbodymark {

std::string nccl_skip_reason() { return "this build has no NCCL"; }

void describe_nccl(const Job& /*job*/, RunRecord& /*record*/) {}

Registration best_nccl_registration() { return Registration::none; }

std::string nccl_known_fault(const Call& /*call*/, int /*ranks*/) { return ""; }

std::string nccl_lacks(const Operation& /*operation*/, const Call& /*call*/, int /*ranks*/,
                       int /*gpu_major_version*/) {
  throw run_error("{}", nccl_skip_reason());
}

std::vector<std::unique_ptr<NcclTransport>> make_nccl_transports(const Communicator& /*processes*/,
                                                                 std::span<gpu::Queue> /*queues*/) {
  throw run_error("{}", nccl_skip_reason());
}

Buffer allocate_for_nccl(const gpu::Queue& /*queue*/, std::size_t /*bytes*/) {
  throw run_error("{}", nccl_skip_reason());
}

void run_as_nccl_group(const std::function<void()>& /*calls*/) {
  throw run_error("{}", nccl_skip_reason());
}

}  // namespace nbodymark
