#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/columns.hpp"

// Name, type and meaning, in the file's order. docs/results.md defines each. The user's parameters
// follow a profile's columns.
// clang-format off
#define NBODYMARK_PROFILE_COLUMNS(COLUMN)                                                 \
  COLUMN(application, std::string, key(2, "{}", Role::variant))                           \
  COLUMN(arguments, std::string, key(3, "{}", Role::variant))                             \
  COLUMN(ranks, int, key(6, "{} ranks"))                                                  \
  COLUMN(hosts, int, key(7, "{} host(s)", Role::place))                                   \
  COLUMN(cpu_threads, std::optional<int>, key(8, "{} thread(s)"))                         \
  COLUMN(runtime, double, lower("runtime", "s"))                                          \
  COLUMN(mpi_seconds, double, lower("time in MPI", "s"))                                  \
  COLUMN(busiest_seconds, double, lower("longest time outside MPI", "s"))                 \
  COLUMN(busiest_rank, int, Meaning{})                                                    \
  COLUMN(calls, std::uint64_t, lower("MPI calls"))                                        \
  COLUMN(power_sys, std::optional<double>, lower("power of a host", "W"))                 \
  COLUMN(power_cpu, std::optional<double>, lower("power of a host's processors", "W"))    \
  COLUMN(power_mem, std::optional<double>, lower("power of a host's memory", "W"))        \
  COLUMN(power_gpu, std::optional<double>, lower("power of a host's GPUs", "W"))          \
  COLUMN(energy_joules, std::optional<double>, lower("energy of a run", "J"))             \
  COLUMN(status, Status, Meaning{})                                                       \
  COLUMN(label, std::string, key(1, "{}", Role::place))                                   \
  COLUMN(run_id, std::string, Meaning{})                                                  \
  COLUMN(setup_id, std::string, Meaning{})                                                \
  COLUMN(run_rows, std::optional<std::uint64_t>, Meaning{})

#define NBODYMARK_CALLS_COLUMNS(COLUMN)             \
  COLUMN(run_id, std::string, Meaning{})            \
  COLUMN(function, std::string, Meaning{})          \
  COLUMN(ranks, int, Meaning{})                     \
  COLUMN(bytes, std::uint64_t, Meaning{})           \
  COLUMN(calls, std::uint64_t, Meaning{})           \
  COLUMN(seconds, double, Meaning{})                \
  COLUMN(total_bytes, std::uint64_t, Meaning{})     \
  COLUMN(remote_calls, std::uint64_t, Meaning{})    \
  COLUMN(overlap_seconds, double, Meaning{})
// clang-format on

namespace nbodymark {

/// One run of a profiled application.
struct ProfileRow {
  NBODYMARK_PROFILE_COLUMNS(NBODYMARK_ROW_MEMBER)

  /// Calls `visit` with each member, in the order of the columns.
  void for_each(const auto& visit) const { NBODYMARK_PROFILE_COLUMNS(NBODYMARK_VISIT_MEMBER) }
  [[nodiscard]] Cells cells() const;
};

/// A run's calls of one function with one size of message and of communicator, over all ranks.
struct CallsRow {
  NBODYMARK_CALLS_COLUMNS(NBODYMARK_ROW_MEMBER)

  void for_each(const auto& visit) const { NBODYMARK_CALLS_COLUMNS(NBODYMARK_VISIT_MEMBER) }
  [[nodiscard]] Cells cells() const;
};

/// Whether a column of a profile is one of the user's.
inline bool is_profile_parameter(std::string_view name) {
  return !name.empty() &&
         std::ranges::none_of(format_of(ResultKind::profile).columns,
                              [&](const Column& own) { return equal_in_any_case(own.name, name); });
}

/// NAME.calls.csv for NAME.csv.
inline std::filesystem::path calls_path(std::filesystem::path profile) {
  return profile.replace_extension(".calls.csv");
}

}  // namespace nbodymark
