#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/nbody/driver.hpp"
#include "nbodymark/transport/transport.hpp"
#include "src/nbody/engine/device.hpp"

namespace nbodymark {

class BodySource;
struct Case;

struct BackendKind {
  std::string_view name;
  std::string_view csv_name;
  bool distributed;
  bool on_gpu;
};

inline constexpr BackendKind kCpuBackend{"cpu", "CPU/OpenMP", false, false};
inline constexpr BackendKind kMpiBackend{"mpi", "MPI", true, false};
inline constexpr BackendKind kCudaBackend{"cuda", "CUDA", false, true};
inline constexpr BackendKind kNcclBackend{"nccl", "CUDA+NCCL", true, true};
inline constexpr BackendKind kCudaMpiBackend{"cuda-mpi", "CUDA+MPI", true, true};

/// One of several ways to run a kernel. It settles the order of the sums, and so the bits.
struct Variant {
  std::string name;  ///< in lower case, with dashes between its parts
  ForceKernel kernel;
};

/// A kind of device and the transport between such devices.
class Backend {
 public:
  explicit Backend(const BackendKind& kind) : kind_(kind) {}
  virtual ~Backend() = default;

  [[nodiscard]] const BackendKind& kind() const { return kind_; }

  /// Collective, and called before the rest. Why this rank cannot do its part, if it `takes_part`;
  /// empty if it can.
  virtual std::string skip_reason(bool takes_part) = 0;
  /// Collective. Adds its devices and libraries to the run record.
  virtual void describe(RunRecord& /*record*/) const {}
  /// Throws a usage error if the device has memory of its own, and too little.
  virtual void require_device_memory(const Case& /*shape*/) const {}
  /// The `device` column.
  [[nodiscard]] virtual std::string device_name() const = 0;

  /// The variants that --variant may choose.
  [[nodiscard]] virtual std::vector<Variant> variants(Precision /*precision*/) const { return {}; }
  /// The variants that are worth timing for the case, best guess first; empty if its kernel has
  /// none. It must not communicate, because only one rank is asked.
  virtual std::vector<std::string> candidates(const Case& /*shape*/, const BodySource& /*source*/) {
    return {};
  }
  /// Throws a usage error if the variant that was pinned cannot take these bodies.
  virtual void require_variant_fits(const Case& /*shape*/, const BodySource& /*source*/) const {}

  /// Fills the case's GPU with multiply-adds until it is told to stop. Any thread may call it.
  virtual void keep_busy(const Case& /*shape*/, const std::stop_token& /*stop*/) const {}

  /// The device runs the case's variant.
  virtual std::unique_ptr<Device> make_device(const Case& shape, const ForceLaw& law) = 0;
  /// Collective over `ranks`.
  virtual std::unique_ptr<Transport> make_transport(const Communicator& ranks) = 0;

 private:
  BackendKind kind_;
};

/// One for each of the kinds with on_gpu set. The build chooses the source file.
Backends gpu_backends(const Job& job);

/// Collective. The skip reason of the first participating rank that has one, or else empty.
std::string shared_skip_reason(const Job& job, Backend& backend, bool takes_part);

/// Collective. The total flop/s of all ranks' devices while they run only multiply-adds at the same
/// time. It takes about 10 ms.
double measure_peak_flops(const Communicator& ranks, Device& device);

}  // namespace nbodymark
