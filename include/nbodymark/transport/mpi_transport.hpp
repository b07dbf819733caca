#pragma once

#include <memory>
#include <string>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/core/buffer.hpp"
#include "nbodymark/transport/transport.hpp"

namespace nbodymark {

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks);

/// Zeros from MPI_Alloc_mem, as IMB's buffers are: their alignment moves some times by a tenth.
Buffer mpi_buffer(std::size_t bytes);

/// What MPI lacks to run such a call on that many ranks, as in "the type half"; empty if nothing.
std::string mpi_lacks(const Call& call, int ranks);

}  // namespace nbodymark
