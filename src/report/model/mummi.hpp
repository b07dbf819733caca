#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "nbodymark/report/model.hpp"

namespace nbodymark {

/// The tables of prediction pages of Argonne's MuMMI, saved as text or through a spreadsheet.
class MummiPages {
 public:
  /// The page as a CSV with each row on the same line, or nothing if it has no such table.
  std::optional<std::string> to_csv(std::string_view text, const std::string& path);

  /// Fills the empty lists from the pages so far: `proc` and what varies, and every metric.
  void complete(ModelColumns& columns) const;

  [[nodiscard]] bool empty() const { return metrics_.empty(); }

 private:
  Cells metrics_;
  Cells properties_;
  std::map<std::string, std::set<std::string>> values_;  ///< by property
};

}  // namespace nbodymark
