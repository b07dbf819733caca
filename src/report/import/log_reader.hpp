#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nbodymark {

struct ImportedLog {
  std::string rows;
  bool has_unfinished_run = false;
};

/// The collective CSV's rows, without its header, for every table of IMB, nccl-tests or OSU in a
/// log. `operation` and `ranks` are for the tables that do not give theirs. Whatever is left out
/// gets a warning.
ImportedLog import_log(std::string_view text, const std::string& file, const std::string& operation,
                       std::optional<int> ranks = std::nullopt);

}  // namespace nbodymark
