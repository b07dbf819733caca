#pragma once

#include <filesystem>

#include "src/diagnose/evidence.hpp"

namespace nbodymark {

/// Adds what the run's heartbeats in `output`, and Slurm's word beside them, say of its hosts.
void add_heartbeats(const std::filesystem::path& output, Evidence& evidence);

}  // namespace nbodymark
