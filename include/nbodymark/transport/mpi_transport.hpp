#pragma once

#include <memory>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/transport/transport.hpp"

namespace nbodymark {

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks);

}  // namespace nbodymark
