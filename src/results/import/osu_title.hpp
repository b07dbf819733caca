#pragma once

#include <optional>
#include <string>

#include "nbodymark/schema/osu_programs.hpp"
#include "src/results/import/log_line.hpp"

namespace nbodymark {

struct OsuTitle {
  const OsuProgram* program;  ///< null for one that we cannot run
  std::string operation;
  std::string transport;
};

/// From "# OSU MPI-CUDA All-to-All Personalized Exchange Latency Test v7.4", of any version.
std::optional<OsuTitle> read_osu_title(const LogLine& line);

}  // namespace nbodymark
