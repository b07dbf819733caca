#pragma once

#include <memory>
#include <vector>

#include "nbodymark/schema/osu_programs.hpp"
#include "src/sweep/frontends/flags.hpp"

namespace nbodymark {

/// What OSU's flags ask of the table.
struct OsuLayout {
  [[nodiscard]] bool is_atomic() const {
    return benchmark_of(*find_operation(program->operation)).operands != Operands::none;
  }

  const OsuProgram* program;
  bool is_full = false;
  bool shows_validation = false;
  bool shows_message_rate = true;
  bool varies_window = false;
  std::vector<int> percentiles;
  std::optional<int> half_on_host;
  std::array<int, 2> forks{0, 0};
};

std::unique_ptr<Table> make_osu_table(const OsuLayout& layout, const RunDescription& run);

/// The title line, and the line that names this program after it.
std::string osu_heading(std::string_view title, std::string_view remark);

// These two time no sizes.
void run_osu_init(Session& session);
void run_osu_hello(Session& session);

}  // namespace nbodymark
