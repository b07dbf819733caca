#pragma once

#include "kernels/work.hpp"
#include "nbodymark/nbody/body_file.hpp"

namespace nbodymark {

/// Throws a usage error, naming file and line, for bodies whose forces this precision cannot hold.
void require_representable(const BodyFile& file, const Physics& physics, Precision precision);

}  // namespace nbodymark
