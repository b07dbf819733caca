#pragma once

#include <string_view>

namespace nbodymark {

struct BuildInfo {
  std::string_view version;
  std::string_view commit;
  std::string_view compiler;
  std::string_view flags;
};

BuildInfo build_info();

}  // namespace nbodymark
