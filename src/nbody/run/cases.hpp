#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "src/nbody/backends/backend.hpp"
#include "src/nbody/engine/exchange.hpp"
#include "src/nbody/run/copies.hpp"

namespace nbodymark {

/// One way to run one system; its trials are repeats.
struct Case {
  Backend* backend;
  std::size_t bodies;
  Precision precision;
  ForceKernel kernel;
  ExchangeKind exchange;
  int ranks;  ///< of each copy
  int threads;
  std::string isa;  ///< empty on a GPU
  Each each;
  // Set if the caller chooses the hardware. Otherwise the rank within the host decides.
  std::vector<CpuSet> thread_cpus;
  std::optional<int> gpu_ordinal;
  std::string variant;          ///< of the kernel, once it is chosen; empty where there is only one
  bool kernel_is_open = false;  ///< `auto` on a GPU, where the variant brings its kernel
  std::optional<int> cores;     ///< the physical ones under its threads, where that is known

  bool operator==(const Case&) const = default;

  [[nodiscard]] bool admits(ForceKernel other) const {
    return kernel_is_open ? other != ForceKernel::exact : other == kernel;
  }
  [[nodiscard]] Partition partition() const { return {bodies, ranks, precision}; }
  /// "MPI N=1024 fp64 symmetric, ring of 4 ranks, 2 threads, AVX2".
  [[nodiscard]] std::string describe(const std::string& copy = "") const;
};

/// Cases with one N and precision: their results must agree.
using CaseGroup = std::vector<Case>;

/// Collective. The product of the options' lists, less repeats, with --variant pinned. Says which
/// backends it skips, and throws a SharedError where something that was named cannot run.
std::vector<CaseGroup> plan_cases(const Job& job, const Backends& backends,
                                  const NbodyOptions& options,
                                  std::optional<std::size_t> file_bodies);

/// Collective. The SIMD targets that every rank can run, best first.
std::vector<std::string> common_isas(const Communicator& world);

}  // namespace nbodymark
