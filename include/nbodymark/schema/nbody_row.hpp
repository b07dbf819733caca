#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace nbodymark {

/// One trial of the n-body driver. docs/results.md defines each column.
struct NbodyRow {
  std::string backend;
  std::uint64_t bodies = 0;
  std::uint64_t trial = 0;
  std::uint64_t steps = 0;
  std::uint64_t warmup_steps = 0;
  double seconds = 0;
  double seconds_per_step = 0;
  double interactions_per_second = 0;
  double checksum = 0;
  int cpu_threads = 0;
  int mpi_ranks = 0;
  std::string precision;
  std::string kernel;
  std::string integrator;
  std::string exchange;
  double dt = 0;
  double softening = 0;
  double gravity = 0;
  std::string input;
  std::string isa;
  std::string device;
  std::string host;
  int hosts = 0;
  int gpus = 0;
  std::optional<double> cpu_ghz;
  std::optional<double> peak_fraction;
  double force_error = 0;
  std::optional<double> energy_drift;
  std::uint64_t state_hash = 0;
  std::optional<double> comm_seconds;
  std::string slowest_host;
  std::optional<double> power_sys;
  std::optional<double> power_cpu;
  std::optional<double> power_mem;
  std::optional<double> power_gpu;
  std::optional<double> energy_joules;
  bool wrong = false;
  std::string label;
  std::string run_id;
  std::string copy;
};

/// Begins the `device` of a simulator's rows.
inline constexpr const char* kSimulatedDevice = "simulated ";

std::string nbody_csv_header();
std::string csv_line(const NbodyRow& row);

/// The 0x keeps a spreadsheet from reading a hash as a number.
std::string format_hash(std::uint64_t hash);

}  // namespace nbodymark
