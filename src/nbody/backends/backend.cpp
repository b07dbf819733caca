#include "src/nbody/backends/backend.hpp"

#include <utility>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/transport/mpi_transport.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/input/body_source.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {
namespace {

/// Why the force form cannot take these bodies; empty if it can. It multiplies two masses, which
/// must not underflow for any pair whose pull the other form holds, and divides by one.
std::string force_variant_skip_reason(const Case& shape, const BodySource& source) {
  const SystemScale scale = source.scale(shape.bodies);
  if (scale.lightest == 0) return "it cannot move a body without mass";
  if (shape.precision == Precision::fp32 && scale.lightest < 0x1p-16 * scale.heaviest)
    return "in fp32 it needs masses that differ by a factor of at most 65536";
  return "";
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const BackendKind& kind, const Job& job) : Backend(kind), job_(job) {}

  std::string skip_reason(bool /*takes_part*/) override { return ""; }
  [[nodiscard]] std::string device_name() const override { return model_; }

  [[nodiscard]] std::vector<Variant> variants(Precision /*precision*/) const override {
    return {{kAccelerationVariant, ForceKernel::symmetric},
            {kForceVariant, ForceKernel::symmetric}};
  }
  std::vector<std::string> candidates(const Case& shape, const BodySource& source) override {
    if (shape.kernel != ForceKernel::symmetric) return {};
    const bool sums_forces =
        cpu::has_spare_adders() && force_variant_skip_reason(shape, source).empty();
    return {sums_forces ? kForceVariant : kAccelerationVariant};
  }
  void require_variant_fits(const Case& shape, const BodySource& source) const override {
    if (shape.variant != kForceVariant) return;
    if (const std::string why = force_variant_skip_reason(shape, source); !why.empty())
      throw usage_error("--variant {}: {}; use {}", kForceVariant, why, kAccelerationVariant);
  }

  std::unique_ptr<Device> make_device(const Case& shape, const ForceLaw& law) override {
    std::vector<CpuSet> placement = shape.thread_cpus;
    if (placement.empty()) {
      placement = job_.cores.place(
          job_.host.rank(), CaseRanks(job_, shape.each, shape.ranks).busy_on_host, shape.threads);
    }
    return make_cpu_device(law, shape.isa, shape.variant,
                           std::make_shared<ThreadTeam>(std::move(placement)));
  }
  std::unique_ptr<Transport> make_transport(const Communicator& ranks) override {
    return make_mpi_transport(ranks);
  }

 private:
  const Job& job_;
  std::string model_ = cpu_model();
};

}  // namespace

Backends all_backends(const Job& job) {
  Backends backends;
  backends.push_back(std::make_unique<CpuBackend>(kCpuBackend, job));
  backends.push_back(std::make_unique<CpuBackend>(kMpiBackend, job));
  for (auto& backend : gpu_backends(job)) backends.push_back(std::move(backend));
  return backends;
}

std::string shared_skip_reason(const Job& job, Backend& backend, bool takes_part) {
  const Communicator& world = job.world;
  std::string skip_reason = backend.skip_reason(takes_part);
  const int first = world.first_rank_where(!skip_reason.empty());
  if (first == world.size()) return "";
  world.broadcast(skip_reason, first);
  return first == 0 ? skip_reason : fmt::format("{}: {}", job.describe(first), skip_reason);
}

}  // namespace nbodymark
