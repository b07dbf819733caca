#include "src/nbody/run/case_run.hpp"

#include "nbodymark/comm/clock.hpp"
#include "nbodymark/core/stopwatch.hpp"

namespace nbodymark {
namespace {

Bodies initial_bodies(const CaseContext& context, const Units& units) {
  Bodies bodies = context.source.block(context.ranks, context.shape.partition());
  for (Body& body : bodies) body = units.to_internal(body);
  return bodies;
}

}  // namespace

CaseRun::CaseRun(const CaseContext& context, bool takes_steps)
    : watchdog(context.watchdog),
      units(context.source.scale(context.shape.bodies), context.options.physics,
            context.shape.precision),
      device(context.shape.backend->make_device(
          context.shape, {context.shape.precision, context.shape.kernel,
                          units.physics().softening * units.physics().softening})),
      simulation({*device, context.transport, context.shape.partition(), context.ranks.rank(),
                  context.shape.kernel},
                 context.shape.exchange, context.options.integrator, units.physics(),
                 initial_bodies(context, units), takes_steps) {}

void CaseRun::with_step(const std::function<void(const Device::Action&)>& body) {
  device->with_step([this] { simulation.step(); },
                    [&](const Device::Action& step) {
                      body([&] {
                        step();
                        watchdog.beat();
                      });
                    });
}

double time_steps(const Communicator& ranks, Device& device, const Device::Action& step,
                  std::uint64_t steps, const Device::Action& at_start) {
  device.drain();
  ranks.barrier();
  at_start();
  const MpiStopwatch stopwatch;
  for (std::uint64_t done = 0; done < steps; ++done) step();
  device.drain();
  return stopwatch.seconds();
}

double probe_steps(const Communicator& ranks, Device& device, const Device::Action& step,
                   std::uint64_t steps) {
  device.drain();
  ranks.barrier();
  const Stopwatch stopwatch;
  time_steps(ranks, device, step, steps);
  return ranks.max(stopwatch.seconds());
}

}  // namespace nbodymark
