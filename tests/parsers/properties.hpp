#pragma once

#include <string_view>

namespace nbodymark::test {

/// Gives `text` to the parser that has that folder in seeds/. True if it was accepted and its
/// properties hold, and false if it was refused as bad input; anything else throws.
bool check_parser(std::string_view parser, std::string_view text);

}  // namespace nbodymark::test
