#pragma once

#include <string_view>

namespace nbodymark {

/// The command line and main of a program that runs `only` that operation or, if it is empty, any.
int sweep_main(int argc, char** argv, std::string_view only);

}  // namespace nbodymark
