#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/core/names.hpp"
#include "nbodymark/nbody/copies.hpp"
#include "nbodymark/nbody/exchange.hpp"
#include "nbodymark/nbody/integrator.hpp"

namespace nbodymark {

inline constexpr std::array<Named<ForceKernel>, 3> kKernels{{{ForceKernel::symmetric, "symmetric"},
                                                             {ForceKernel::direct, "direct"},
                                                             {ForceKernel::exact, "exact"}}};

inline constexpr int kMostThreads = 4096;

/// What the user asked of the driver. An empty list means the default, and an empty value `auto`.
struct NbodyOptions {
  std::vector<std::string> backends;
  std::vector<std::size_t> sizes;
  std::vector<Precision> precisions;
  std::vector<std::optional<ForceKernel>> kernels;
  std::vector<std::optional<ExchangeKind>> exchanges;
  std::vector<int> ranks;
  std::vector<int> threads;
  std::vector<std::string> isas;
  Each each = Each::launch;

  Integrator integrator = integrators().front();
  std::uint64_t trials = 10;
  std::uint64_t warmup_steps = 3;
  double trial_seconds = 0.5;
  std::optional<std::uint64_t> steps;
  Physics physics;
  std::uint64_t seed = 1;

  std::optional<std::filesystem::path> input;
  std::vector<std::string> columns;
  std::optional<std::filesystem::path> save_state;
  std::filesystem::path output = "results.csv";
  std::string label;
  std::filesystem::path sysfs = "/sys";
  double timeout_seconds = 600;
  bool resume = false;
  bool list = false;
};

}  // namespace nbodymark
