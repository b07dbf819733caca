#pragma once

#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace nbodymark::test {

using Words = std::vector<std::string>;

inline Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

inline Words words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace nbodymark::test
