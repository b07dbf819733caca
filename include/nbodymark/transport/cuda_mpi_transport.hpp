#pragma once

#include <memory>
#include <string>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/gpu/queue.hpp"
#include "nbodymark/transport/transport.hpp"

namespace nbodymark {

/// Why MPI must not be given GPU memory; empty if it may.
std::string cuda_mpi_skip_reason();

/// Open MPI reduces a GPU's data on the host, and copies it there for some calls only.
struct StagingGaps {
  bool reduce_scatter = false;           ///< the form with equal blocks is staged
  bool reduce_scatter_in_place = false;  ///< in either form
};
StagingGaps staging_gaps(const std::string& mpi_version);

/// MPI knows nothing of streams, so this waits for `queue` before each call.
std::unique_ptr<Transport> make_cuda_mpi_transport(const Communicator& ranks, gpu::Queue& queue);

}  // namespace nbodymark
