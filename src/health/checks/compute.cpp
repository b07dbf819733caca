// The n-body rate and hashes of each socket, with all cores loaded at once.

#include <algorithm>
#include <bit>

#include "nbodymark/core/machine.hpp"
#include "src/health/processor_check.hpp"

namespace nbodymark {

std::unique_ptr<Check> compute_check(const CheckContext& context) {
  // Enough that the threads' meetings cost little, and few enough for many steps in a trial.
  constexpr std::size_t kBodiesPerThread = 256;
  std::size_t bodies = 2048;

  const auto sockets = context.threads_by(&CpuLocation::socket);
  const std::uint64_t on_host = context.session.job.host.sum(std::uint64_t{sockets.size()});
  const bool has_several = (context.ends.are_ranks() ? sockets.size() : on_host) > 1;
  const std::string& host = context.ends.names[context.ends.own];
  std::vector<Processor> own;
  for (const auto& [socket, threads] : sockets) {
    own.push_back(
        {host, has_several ? fmt::format("{}/socket {}", host, socket) : host, cpu_model()});
    for (const int thread : threads) own.back().thread_cpus.push_back(context.cores[thread]);
    bodies = std::max(bodies, std::bit_ceil(kBodiesPerThread * threads.size()));
  }
  if (is_simulated()) bodies = 64;  // one real core computes for all the hosts
  return std::make_unique<ProcessorCheck>(context, context.workers, own, bodies);
}

}  // namespace nbodymark
