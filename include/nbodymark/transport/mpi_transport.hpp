#pragma once

#include <memory>
#include <string>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/transport/transport.hpp"

namespace nbodymark {

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks);

/// What MPI lacks to run such a call on that many ranks, as in "the type half"; empty if nothing.
std::string mpi_lacks(const Call& call, int ranks);

}  // namespace nbodymark
