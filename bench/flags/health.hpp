#pragma once

#include "nbodymark/health/job.hpp"

namespace nbodymark {

/// Tests give it backends with faults.
int health_main(int argc, char** argv, MakeBackends make_backends);

}  // namespace nbodymark
