#pragma once

#include "nbodymark/health/job.hpp"

namespace nbodymark {

/// The main function of nbodymark-health. Tests pass backends with planted faults.
int health_main(int argc, char** argv, MakeBackends make_backends);

}  // namespace nbodymark
