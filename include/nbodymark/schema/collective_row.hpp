#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace nbodymark {

/// One size of one collective. docs/results.md defines each column.
struct CollectiveRow {
  std::string operation;
  std::string transport;
  std::string timing;
  std::string options;
  std::optional<int> ranks;
  std::optional<int> hosts;
  std::optional<std::uint64_t> bytes;
  std::optional<std::uint64_t> total_bytes;
  std::string type;
  std::string redop;
  std::optional<int> root;
  bool in_place = false;
  std::optional<std::uint64_t> fusion_bytes;
  std::string host_a;
  std::string host_b;
  std::uint64_t trial = 1;
  std::optional<std::uint64_t> iterations;
  std::optional<double> t_min_us;
  std::optional<double> t_max_us;
  std::optional<double> t_avg_us;
  std::optional<double> p50_us;
  std::optional<double> p99_us;
  std::optional<double> algbw_gbs;
  std::optional<double> busbw_gbs;
  std::optional<std::uint64_t> wrong;
  std::optional<int> late_rank;
  std::string late_host;
  std::string status;
  std::string label;
  std::string run_id;
};

std::string collective_csv_header();
std::string csv_line(const CollectiveRow& row);

}  // namespace nbodymark
