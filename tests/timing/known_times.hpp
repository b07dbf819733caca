#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "nbodymark/core/text.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {

/// Runs programs on the clock of virtual_clock.cpp. Over 100 calls, rank r's mean is 50.5 (r + 1)
/// µs.
class KnownTimes : public Scratch {
 protected:
  KnownTimes() {
    environment =
        fmt::format("LD_PRELOAD='{}'", (build_folder() / "tests/libvirtual_clock.so").string());
  }

  static void expect_figures(const Row& row, const std::map<std::string, double>& figures) {
    for (const auto& [column, value] : figures)
      EXPECT_NEAR(row.number(column), value, 1e-9 * value) << column;
  }

  /// The rows of a run's tables, with one blank between cells.
  [[nodiscard]] Words printed_rows(int ranks, const std::string& command) const {
    const Outcome outcome = run(ranks, command);
    EXPECT_TRUE(exits(outcome, 0));
    Words rows;
    for (const std::string& line : lines_of(outcome.out)) {
      const Words cells = words_of(line);
      if (!cells.empty() && !cells[0].starts_with('#')) rows.push_back(join(cells, " "));
    }
    return rows;
  }
};

}  // namespace nbodymark::test
