#pragma once

#include <cstdint>

#include "nbodymark/schema/columns.hpp"

// Name, type and meaning, in the file's order. New columns go last; docs/results.md defines each.
// clang-format off
#define NBODYMARK_COLLECTIVE_COLUMNS(COLUMN)                                                 \
  COLUMN(operation, std::string, key(2, "{}", Role::variant))                                \
  COLUMN(transport, std::string, key(3, "{}", Role::place))                                  \
  COLUMN(timing, std::string, key(4, "{} timing"))                                           \
  COLUMN(options, CaseOptions, key(5, "{}", Role::variant))                                  \
  COLUMN(ranks, std::optional<int>, key(6, "{} ranks"))                                      \
  COLUMN(hosts, std::optional<int>, key(7, "{} host(s)", Role::place))                       \
  COLUMN(bytes, std::optional<std::uint64_t>, key(98, "", Role::key, "B"))                   \
  COLUMN(total_bytes, std::optional<std::uint64_t>, key(99, "", Role::key, "B"))             \
  COLUMN(type, std::string, key(10))                                                         \
  COLUMN(redop, std::string, key(11))                                                        \
  COLUMN(root, std::optional<int>, key(12, "root {}"))                                       \
  COLUMN(in_place, bool, key(13))                                                            \
  COLUMN(fusion_bytes, std::optional<std::uint64_t>, key(14, "fusion {} B", Role::variant))  \
  COLUMN(host_a, std::string, key(8, "{}", Role::variant))                                   \
  COLUMN(host_b, std::string, key(9, "{}", Role::variant))                                   \
  COLUMN(trial, std::uint64_t, Meaning{})                                                    \
  COLUMN(iterations, std::optional<std::uint64_t>, Meaning{})                                \
  COLUMN(t_min_us, std::optional<double>, lower("time per call, fastest rank", "µs"))        \
  COLUMN(t_max_us, std::optional<double>, lower("time per call, slowest rank", "µs"))        \
  COLUMN(t_avg_us, std::optional<double>, lower("time per call", "µs"))                      \
  COLUMN(p50_us, std::optional<double>, lower("median call", "µs"))                          \
  COLUMN(p99_us, std::optional<double>, lower("99th percentile of the calls", "µs"))         \
  COLUMN(algbw_gbs, std::optional<double>, higher("algorithm bandwidth", "GB/s"))            \
  COLUMN(busbw_gbs, std::optional<double>, higher("bus bandwidth", "GB/s"))                  \
  COLUMN(wrong, std::optional<std::uint64_t>, lower("wrong elements"))                       \
  COLUMN(late_rank, std::optional<int>, Meaning{})                                           \
  COLUMN(late_host, std::string, Meaning{})                                                  \
  COLUMN(status, Status, Meaning{})                                                          \
  COLUMN(label, std::string, key(1, "{}", Role::place))                                      \
  COLUMN(run_id, std::string, Meaning{})                                                     \
  COLUMN(overlap_percent, std::optional<double>, higher("overlap", "%"))                     \
  COLUMN(program, std::string, Meaning{Role::setting})                                       \
  COLUMN(setup_id, std::string, Meaning{})                                                   \
  COLUMN(run_rows, std::optional<std::uint64_t>, Meaning{})
// clang-format on

namespace nbodymark {

/// One size of one collective.
struct CollectiveRow {
  NBODYMARK_COLLECTIVE_COLUMNS(NBODYMARK_ROW_MEMBER)

  static constexpr ResultKind kKind = ResultKind::collective;
  /// Calls `visit` with each member, in the order of the columns.
  void for_each(const auto& visit) const { NBODYMARK_COLLECTIVE_COLUMNS(NBODYMARK_VISIT_MEMBER) }
  [[nodiscard]] Cells cells() const;
};

}  // namespace nbodymark
