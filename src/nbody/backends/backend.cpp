#include "src/nbody/backends/backend.hpp"

#include <utility>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/transport/mpi_transport.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const BackendKind& kind, const Job& job) : Backend(kind), job_(job) {}

  std::string obstacle(bool /*takes_part*/) override { return ""; }
  [[nodiscard]] std::string device_name() const override { return model_; }

  std::unique_ptr<Device> make_device(const Case& shape, const ForceLaw& law) override {
    if (!shape.thread_cpus.empty()) return make_cpu_device(law, shape.isa, shape.thread_cpus);
    return make_cpu_device(
        law, shape.isa,
        job_.cores.place(job_.host.rank(), CaseRanks(job_, shape.each, shape.ranks).busy_on_host,
                         shape.threads));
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

std::string shared_obstacle(const Job& job, Backend& backend, bool takes_part) {
  const Communicator& world = job.world;
  std::string obstacle = backend.obstacle(takes_part);
  const int first = world.first_rank_where(!obstacle.empty());
  if (first == world.size()) return "";
  world.broadcast(obstacle, first);
  return first == 0 ? obstacle : fmt::format("{}: {}", job.describe(first), obstacle);
}

}  // namespace nbodymark
