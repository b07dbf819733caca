#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"
#include "nbodymark/gpu/queue.hpp"
#include "nbodymark/schema/operations.hpp"
#include "nbodymark/transport/transport.hpp"

// The build chooses between nccl_absent.cpp and the other nccl_*.cpp.
namespace nbodymark {

/// A transport that also runs the sweeps' collectives.
class NcclTransport : public Transport {
 public:
  /// Chooses the operation that run() performs.
  virtual void select(const Operation& operation) = 0;
  virtual void run(const Call& call) = 0;
  /// The buffer stays registered for as long as the result lives.
  virtual std::shared_ptr<void> register_buffer(std::span<std::byte> buffer, Registration kind) = 0;
};

/// Why this process cannot use NCCL; empty if it can. Without NCCL, only describe_nccl() may be
/// called.
std::string nccl_skip_reason();

/// Collective. Adds NCCL's version, and warns of ranks that leave it no CPU.
void describe_nccl(const Job& job, RunRecord& record);

/// What NCCL lacks to run such a call on that many GPUs of that generation; empty if nothing.
std::string nccl_lacks(const Operation& operation, const Call& call, int ranks,
                       int gpu_major_version);

/// The last kind that this version has.
Registration best_nccl_registration();

/// A fault of this version that gives wrong data in such a call; empty if none is known.
std::string nccl_known_fault(const Call& call, int ranks);

/// Collective. One transport for each queue; process p's are ranks p × queues.size() and up.
std::vector<std::unique_ptr<NcclTransport>> make_nccl_transports(const Communicator& processes,
                                                                 std::span<gpu::Queue> queues);

/// Uses ncclMemAlloc where NCCL has it, as nccl-tests does. The contents are undefined.
Buffer allocate_for_nccl(const gpu::Queue& queue, std::size_t bytes);

/// One thread's calls on several GPUs must be made as a group, or the first waits for the rest.
void run_as_nccl_group(const std::function<void()>& calls);

}  // namespace nbodymark
