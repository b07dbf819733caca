#pragma once

#include "nbodymark/nbody/driver.hpp"

namespace nbodymark::test {

/// The real ones, with the fault named in FAULT planted in the last rank's mpi backend and, where
/// it runs a copy of its own, in its cpu backend too.
Backends faulty_backends(const Job& job);

}  // namespace nbodymark::test
