#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/gpu/queue.hpp"
#include "nbodymark/schema/operations.hpp"
#include "nbodymark/transport/transport.hpp"

// The build chooses between nccl_transport.cpp and nccl_absent.cpp.
namespace nbodymark {

inline constexpr const char* kNoNccl = "this build has no NCCL";

/// It has the collectives of the sweeps too.
class NcclTransport : public Transport {
 public:
  /// What run() does from now on.
  virtual void select(const Operation& operation) = 0;
  virtual void run(const Call& call) = 0;
};

/// Nothing in a build without NCCL, where no other function here may be called.
std::optional<std::string> nccl_version();

/// What NCCL lacks to run such a call on that many GPUs of that generation; empty if nothing.
std::string nccl_lacks(const Operation& operation, const Call& call, int ranks,
                       int gpu_major_version);

/// Collective. One transport for each queue; process p's are ranks p × queues.size() and up.
std::vector<std::unique_ptr<NcclTransport>> make_nccl_transports(const Communicator& processes,
                                                                 std::span<gpu::Queue> queues);

/// One thread's calls on several GPUs must be made as a group, or the first waits for the rest.
void run_as_nccl_group(const std::function<void()>& calls);

}  // namespace nbodymark
