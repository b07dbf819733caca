#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/results/import/log_output.hpp"

namespace nbodymark {

struct NcclRow {
  struct Half {
    bool in_place;
    double time_us;
    double algbw_gbs;
    double busbw_gbs;
    std::optional<double> check;  ///< wrong elements or, before 2.13, the largest error
  };

  std::uint64_t total_bytes;
  std::uint64_t count;
  std::string type;
  std::string redop;        ///< empty if the row has none
  std::optional<int> root;  ///< as printed, with −1 for none
  std::vector<Half> halves;
};

/// One run of nccl-tests, as it was printed.
struct NcclRun {
  struct Headings {
    bool has_redop;
    bool has_root;
    bool counts_wrong;
    std::size_t half_width = 4;
    std::size_t halves = 2;         ///< rccl-tests may time in place only
    std::size_t extra_columns = 0;  ///< after those, such as rccl-tests' algorithm and protocol
  };
  struct Group {
    int ranks = 0;
    std::set<std::string> hosts;
  };

  void add_parameters(std::uint64_t threads, std::uint64_t gpus_of_thread,
                      std::uint64_t graph_launches, std::uint64_t grouped_calls);
  void add_device(int rank, std::uint64_t group, const std::string& host);

  std::size_t line = 0;
  std::string program;  ///< on a command line above it, which may belong to another run
  std::string named;    ///< by the run itself
  CollectiveRow common;
  std::map<std::uint64_t, Group> groups;  ///< several under NCCL_TESTS_SPLIT
  int highest_rank = -1;
  int device_lines = 0;
  bool devices_cut = false;
  std::optional<Headings> headings;
  bool lone_half_is_in_place = true;
  std::vector<NcclRow> rows;
  bool passed = false;  ///< by its last lines
  bool failed = false;
  std::string failure;
};

/// "all_reduce" in "/opt/build/all_reduce_perf".
std::string nccl_program_name(std::string_view path);

std::optional<std::size_t> nccl_type_bytes(std::string_view name);

/// Works out the operation and the ranks where the run settles them, and adds its rows.
void write_rows(const NcclRun& run, LogOutput& output);

}  // namespace nbodymark
