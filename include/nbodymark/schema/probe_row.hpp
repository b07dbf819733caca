#pragma once

#include <cstdint>

#include "nbodymark/schema/columns.hpp"

// Name, type and meaning, in the file's order. New columns go last; docs/results.md defines each.
// clang-format off
#define NBODYMARK_PROBE_COLUMNS(COLUMN)                                                  \
  COLUMN(check, std::string, key(2, "{}", Role::variant))                                \
  COLUMN(host, std::string, key(3, "{}", Role::variant))                                 \
  COLUMN(part, std::string, key(4, "{}", Role::variant))                                 \
  COLUMN(device, std::string, key(12, "{}", Role::place))                                \
  COLUMN(cpu_threads, std::optional<int>, key(8, "{} thread(s)"))                        \
  COLUMN(bytes, std::optional<std::uint64_t>, key(98, "", Role::key, "B"))               \
  COLUMN(trial, std::uint64_t, Meaning{})                                                \
  COLUMN(triad_gbs, std::optional<double>, higher("triad bandwidth", "GB/s"))            \
  COLUMN(lost_percent, std::optional<double>, lower("time lost", "%"))                   \
  COLUMN(longest_pause_us, std::optional<double>, lower("longest pause", "µs"))          \
  COLUMN(to_gpu_gbs, std::optional<double>, higher("copy to the GPU", "GB/s"))           \
  COLUMN(from_gpu_gbs, std::optional<double>, higher("copy from the GPU", "GB/s"))       \
  COLUMN(status, Status, Meaning{})                                                      \
  COLUMN(label, std::string, key(1, "{}", Role::place))                                  \
  COLUMN(run_id, std::string, Meaning{})                                                 \
  COLUMN(memory_gbs, std::optional<double>, higher("GPU memory bandwidth", "GB/s"))      \
  COLUMN(peer_gbs, std::optional<double>, higher("copy between GPUs", "GB/s"))           \
  COLUMN(allreduce_gbs, std::optional<double>, higher("NCCL bus bandwidth", "GB/s"))     \
  COLUMN(item, std::string, key(5, "{}", Role::variant))                                 \
  COLUMN(reading, std::string, Meaning{})                                                \
  COLUMN(run_rows, std::optional<std::uint64_t>, Meaning{})
// clang-format on

namespace nbodymark {

/// One trial of a probe on one part of a host. `check` is memory, noise, gpu, inventory or
/// presence.
struct ProbeRow {
  NBODYMARK_PROBE_COLUMNS(NBODYMARK_ROW_MEMBER)

  static constexpr ResultKind kKind = ResultKind::probe;
  /// Calls `visit` with each member, in the order of the columns.
  void for_each(const auto& visit) const { NBODYMARK_PROBE_COLUMNS(NBODYMARK_VISIT_MEMBER) }
  [[nodiscard]] Cells cells() const;
};

}  // namespace nbodymark
