#pragma once

#include <cstdint>

#include "nbodymark/schema/columns.hpp"

// Name, type and meaning, in the file's order. New columns go last; docs/results.md defines each.
// clang-format off
#define NBODYMARK_NBODY_COLUMNS(COLUMN)                                                   \
  COLUMN(backend, std::string, key(2, "{}", Role::variant))                               \
  COLUMN(N, std::uint64_t, key(99, "N = {}"))                                             \
  COLUMN(trial, std::uint64_t, Meaning{})                                                 \
  COLUMN(steps, std::uint64_t, Meaning{})                                                 \
  COLUMN(warmup_steps, std::uint64_t, Meaning{Role::setting})                             \
  COLUMN(seconds, double, lower("time of a trial", "s"))                                  \
  COLUMN(seconds_per_step, double, lower("time per step", "s"))                           \
  COLUMN(interactions_per_second, double, higher("interactions per second"))              \
  COLUMN(checksum, double, Meaning{})                                                     \
  COLUMN(cpu_threads, int, key(8, "{} thread(s)"))                                        \
  COLUMN(mpi_ranks, int, key(7, "{} rank(s)"))                                            \
  COLUMN(precision, std::string, key(3))                                                  \
  COLUMN(kernel, std::string, key(4))                                                     \
  COLUMN(integrator, std::string, key(5))                                                 \
  COLUMN(exchange, std::string, key(6))                                                   \
  COLUMN(dt, double, key(13, "dt {}"))                                                    \
  COLUMN(softening, double, key(14, "softening {}"))                                      \
  COLUMN(gravity, double, key(15, "G {}"))                                                \
  COLUMN(input, std::string, key(16))                                                     \
  COLUMN(isa, std::string, key(11, "{}", Role::place))                                    \
  COLUMN(device, std::string, key(12, "{}", Role::place))                                 \
  COLUMN(host, std::string, Meaning{})                                                    \
  COLUMN(hosts, int, key(9, "{} host(s)", Role::place))                                   \
  COLUMN(gpus, int, key(10, "{} GPU(s)"))                                                 \
  COLUMN(cpu_ghz, std::optional<double>, higher("clock", "GHz"))                          \
  COLUMN(peak_fraction, std::optional<double>, higher("fraction of the peak"))            \
  COLUMN(force_error, double, lower("relative error of the forces"))                      \
  COLUMN(energy_drift, std::optional<double>, lower("relative drift of the energy"))      \
  COLUMN(state_hash, std::string, Meaning{})                                              \
  COLUMN(comm_seconds, std::optional<double>, lower("time in transfers", "s"))            \
  COLUMN(slowest_host, std::string, Meaning{})                                            \
  COLUMN(power_sys, std::optional<double>, lower("power of a host", "W"))                 \
  COLUMN(power_cpu, std::optional<double>, lower("power of a host's processors", "W"))    \
  COLUMN(power_mem, std::optional<double>, lower("power of a host's memory", "W"))        \
  COLUMN(power_gpu, std::optional<double>, lower("power of a host's GPUs", "W"))          \
  COLUMN(energy_joules, std::optional<double>, lower("energy of a trial", "J"))           \
  COLUMN(status, Status, Meaning{})                                                       \
  COLUMN(label, std::string, key(1, "{}", Role::place))                                   \
  COLUMN(run_id, std::string, Meaning{})                                                  \
  COLUMN(copy, std::string, key(17, "{}", Role::variant))                                 \
  COLUMN(variant, std::string, Meaning{})                                                 \
  COLUMN(cores, std::optional<int>, higher("physical cores"))                             \
  COLUMN(wait_seconds, std::optional<double>, lower("time waiting for ranks", "s"))       \
  COLUMN(peak_gflops, std::optional<double>, higher("measured peak", "GFLOP/s"))          \
  COLUMN(setup_id, std::string, Meaning{})                                                \
  COLUMN(run_rows, std::optional<std::uint64_t>, Meaning{})
// clang-format on

namespace nbodymark {

/// One trial of the n-body driver.
struct NbodyRow {
  NBODYMARK_NBODY_COLUMNS(NBODYMARK_ROW_MEMBER)

  static constexpr ResultKind kKind = ResultKind::nbody;
  /// Calls `visit` with each member, in the order of the columns.
  void for_each(const auto& visit) const { NBODYMARK_NBODY_COLUMNS(NBODYMARK_VISIT_MEMBER) }
  [[nodiscard]] Cells cells() const;
  [[nodiscard]] bool is_wrong() const { return status == Status::wrong; }
};

/// Begins the `device` of a simulator's rows.
inline constexpr const char* kSimulatedDevice = "simulated ";

}  // namespace nbodymark
