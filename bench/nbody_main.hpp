#pragma once

#include <functional>

#include "nbodymark/nbody/backend.hpp"

namespace nbodymark {

/// The n-body driver's command line and main. Tests pass backends with faults in them.
int nbody_main(int argc, char** argv, const std::function<Backends(const Job&)>& make_backends);

}  // namespace nbodymark
