#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {

/// One table of nccl-tests, for its text and its JSON.
struct NcclReport {
  struct Half {
    double time_us;
    Bandwidth rate;
    std::optional<std::uint64_t> wrong;
  };
  struct Row {
    Size size;
    std::string_view type;
    std::string_view redop;
    int root;
    std::uint64_t iterations;
    std::vector<Half> halves;  ///< out of place, then in place
  };
  struct Member {
    int rank;
    int group;
    RankDevice device;
  };

  SizeRange range;
  std::vector<Member> members;
  std::vector<Row> rows;
  std::size_t failed_checks = 0;
  double mean_bus_gbs = 0;
  std::optional<bool> is_fast_enough;
};

/// Creates the file, or the first of NAME.0, NAME.1 ... that is new, and returns its name.
std::string reserve_json_file(const std::string& name);

/// In nccl-tests' format 3, but with only the tuning variables as its environment.
std::string nccl_json(const NcclReport& report, const Series& series, const Choices& choices,
                      const RunDescription& run);

}  // namespace nbodymark
