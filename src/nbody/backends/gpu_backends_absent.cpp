#include "src/nbody/backends/backend.hpp"

namespace nbodymark {
namespace {

class AbsentBackend final : public Backend {
 public:
  using Backend::Backend;

  std::string skip_reason(bool /*takes_part*/) override { return "this build has no CUDA support"; }
  [[nodiscard]] std::string device_name() const override { return ""; }
  std::unique_ptr<Device> make_device(const Case& /*shape*/, const ForceLaw& /*law*/) override {
    throw run_error("{}", skip_reason(1));
  }
  std::unique_ptr<Transport> make_transport(const Communicator& /*ranks*/) override {
    throw run_error("{}", skip_reason(1));
  }
};

}  // namespace

void prepare_gpu_backends(const NbodyOptions& /*options*/) {}

Backends gpu_backends(const Job& /*job*/) {
  Backends backends;
  for (const BackendKind& kind : {kCudaBackend, kNcclBackend, kCudaMpiBackend}) {
    backends.push_back(std::make_unique<AbsentBackend>(kind));
  }
  return backends;
}

}  // namespace nbodymark
