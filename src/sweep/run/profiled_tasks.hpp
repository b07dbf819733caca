#pragma once

#include "src/sweep/run/request.hpp"

namespace nbodymark {

/// The names of all the operations that can stand for an application's calls, between blanks.
std::string profiled_operations();

/// Collective. Reads the profile, and keeps only the tasks, ranks and sizes that its runs have.
void follow_profile(Session& session, SweepRequest& request);

}  // namespace nbodymark
