#include <cstdint>

#include "nbodymark/core/text.hpp"
#include "tests/parsers/properties.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string parser = nbodymark::environment_variable("PARSER").value_or("");
  nbodymark::test::check_parser(parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}
