#pragma once

#include <string_view>

namespace nbodymark {

/// The main function of a sweep program. It runs the operation `only`, or any if that is empty.
int sweep_main(int argc, char** argv, std::string_view only);

}  // namespace nbodymark
