#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/core/names.hpp"
#include "nbodymark/nbody/integrator.hpp"
#include "nbodymark/session/session.hpp"

namespace nbodymark {

inline constexpr std::array<Named<ForceKernel>, 3> kKernels{{{ForceKernel::symmetric, "symmetric"},
                                                             {ForceKernel::direct, "direct"},
                                                             {ForceKernel::exact, "exact"}}};

enum class ExchangeKind { none, ring, allgather };

inline constexpr std::array<Named<ExchangeKind>, 3> kExchanges{
    {{ExchangeKind::none, "none"},
     {ExchangeKind::ring, "ring"},
     {ExchangeKind::allgather, "allgather"}}};

/// --each: whether each host or each rank runs its own copy of every case.
enum class Each { none, host, rank };

inline constexpr std::array<Named<Each>, 2> kEachChoices{
    {{Each::host, "host"}, {Each::rank, "rank"}}};

/// --scaling: whether N stays as it is, or grows so that each worker keeps its number of pairs.
enum class ScalingKind { strong, weak };

inline constexpr std::array<Named<ScalingKind>, 2> kScalingKinds{
    {{ScalingKind::strong, "strong"}, {ScalingKind::weak, "weak"}}};

inline constexpr int kMostThreads = 4096;

inline constexpr double kDefaultMaxDrift = 0.1;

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
  std::optional<std::string> variant;
  Each each = Each::none;
  std::vector<ScalingKind> scalings;  ///< empty unless the run is a scaling study

  Integrator integrator = integrators().front();
  std::uint64_t trials = 10;
  std::uint64_t warmup_steps = 3;
  double trial_seconds = 0.5;
  std::optional<std::uint64_t> steps;
  Physics physics;
  bool has_gravity = false;  ///< from the user, so that a file's units do not set it
  std::string dt_unit;       ///< as in --dt 0.5day; empty for the bodies' own
  /// The relative error of the energy above which a trial is wrong.
  std::optional<double> max_drift;
  std::uint64_t seed = 1;

  std::optional<std::filesystem::path> input;
  std::vector<std::string> columns;
  std::optional<std::filesystem::path> save_state;
  std::optional<std::filesystem::path> snapshots;
  std::optional<std::uint64_t> snapshot_every_steps;
  SessionOptions session{"results.csv"};
  std::filesystem::path sysfs = "/sys";
  bool resume = false;
  bool list = false;
  /// The bodies are saved and no --trials is given, so the defaults give one trial of one case.
  bool only_saves = false;

  [[nodiscard]] bool saves_bodies() const { return save_state || snapshots; }
};

}  // namespace nbodymark
