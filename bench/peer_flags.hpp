#pragma once

#include <span>
#include <string>
#include <vector>

namespace nbodymark {

/// Gives IMB's one-dash words the two dashes that the parser needs. Throws a usage error that names
/// any flag or variable of IMB or nccl-tests that is not supported.
std::vector<std::string> translate_peer_flags(std::span<const std::string> arguments);

}  // namespace nbodymark
