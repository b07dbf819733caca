#include "src/nbody/engine/simulation.hpp"

#include <utility>

namespace nbodymark {
namespace {

std::size_t state_bytes(const Partition& partition) {
  return 4 * partition.position_bytes() + 5 * partition.vector_bytes();
}

}  // namespace

Simulation::Simulation(const RankContext& context, ExchangeKind exchange,
                       const Integrator& integrator, const Physics& physics, Bodies initial,
                       bool takes_steps)
    : context_(context),
      gravity_(physics.gravity),
      initial_(std::move(initial)),
      memory_(context.device.allocate(state_bytes(context.partition))),
      exchange_(make_exchange(exchange, context)) {
  std::byte* unused = memory_.get();
  const auto take = [&](std::size_t bytes) { return std::exchange(unused, unused + bytes); };
  const std::size_t positions = context.partition.position_bytes();
  const std::size_t vectors = context.partition.vector_bytes();
  state_ = {take(positions),
            {take(positions), take(positions)},
            take(vectors),
            take(vectors),
            {take(vectors), take(vectors), take(vectors)}};
  spare_ = take(positions);

  const std::size_t stride = context.partition.stride();
  std::vector<double> places(4 * stride);
  std::vector<double> speeds(3 * stride);
  for (std::size_t i = 0; i < initial_.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      places[axis * stride + i] = initial_[i].position[axis];
      speeds[axis * stride + i] = initial_[i].velocity[axis];
    }
    places[3 * stride + i] = initial_[i].mass;
  }
  upload(state_.positions, places);
  for (std::byte* const block : state_.trial_positions) upload(block, places);
  upload(state_.velocities, speeds);

  if (!takes_steps) return;
  scheme_ = integrator.scheme(state_, physics);
  run(scheme_.start);
}

Snapshot Simulation::snapshot() {
  if (!scheme_.leaves_accelerations) {
    update(std::array{Update{.out = spare_}});
    exchange_->add_forces(state_.positions, spare_);
  }
  Snapshot now{bodies(), download(scheme_.leaves_accelerations ? state_.accelerations : spare_)};
  for (Vector3& acceleration : now.accelerations) {
    for (double& component : acceleration) component *= gravity_;
  }
  return now;
}

void Simulation::reserve_copies(std::size_t count) {
  copies_ = context_.device.allocate(2 * count * context_.partition.vector_bytes());
}

void Simulation::keep_copy(std::size_t number) {
  update(std::array{Update{copied(number, false), state_.positions},
                    Update{copied(number, true), state_.velocities}});
}

void Simulation::restore_copy(std::size_t number) {
  update(std::array{Update{state_.positions, copied(number, false)},
                    Update{state_.velocities, copied(number, true)}});
}

/// The masses stay the host's, so that one that the device has wrong shows in the checks.
Bodies Simulation::bodies() {
  Bodies bodies = initial_;
  const std::vector<Vector3> places = download(state_.positions);
  const std::vector<Vector3> speeds = download(state_.velocities);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies[i].position = places[i];
    bodies[i].velocity = speeds[i];
  }
  return bodies;
}

PairSums Simulation::pair_sums() {
  const Partition& partition = context_.partition;
  const BodyRange own = partition.block(context_.rank, state_.positions, nullptr);
  PairSums sums = context_.device.pair_sums(Pairs::within(own));
  for (int distance = 1; 2 * distance <= partition.ranks; ++distance) {
    const Message send{state_.positions, partition.position_bytes(), context_.peer(-distance)};
    const Message receive{spare_, partition.position_bytes(), context_.peer(distance)};
    context_.transport->begin_transfers({&send, 1}, {&receive, 1});
    context_.transport->finish_transfers();
    sums.add(context_.device.pair_sums(
                 Pairs::between(own, partition.block(receive.peer, spare_, nullptr))),
             2 * distance == partition.ranks ? 0.5 : 1);
  }
  return sums;
}

double Simulation::device_bytes(const Partition& partition) {
  return static_cast<double>(state_bytes(partition));
}

double Simulation::host_bytes(const Partition& partition) {
  return static_cast<double>(partition.stride() * (2 * sizeof(Body) + 5 * sizeof(Vector3)));
}

void Simulation::run(const std::vector<Stage>& stages) {
  for (const Stage& stage : stages) {
    if (!stage.updates.empty()) update(stage.updates);
    if (stage.forces_at != nullptr) exchange_->add_forces(stage.forces_at, state_.accelerations);
  }
}

void Simulation::update(std::span<const Update> updates) {
  context_.device.update(updates, 3 * context_.partition.stride());
}

void Simulation::upload(std::byte* block, const std::vector<double>& reals) {
  if (context_.partition.precision == Precision::fp64) {
    context_.device.upload(block, std::as_bytes(std::span(reals)));
  } else {
    const std::vector<float> narrow(reals.begin(), reals.end());
    context_.device.upload(block, std::as_bytes(std::span(narrow)));
  }
}

std::vector<Vector3> Simulation::download(const std::byte* block) {
  const std::size_t stride = context_.partition.stride();
  std::vector<Vector3> vectors(initial_.size());
  const auto read_as = [&](auto real) {
    std::vector<decltype(real)> reals(3 * stride);
    context_.device.download(std::as_writable_bytes(std::span(reals)), block);
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      vectors[i] = {reals[i], reals[stride + i], reals[2 * stride + i]};
    }
  };
  if (context_.partition.precision == Precision::fp64) {
    read_as(double{});
  } else {
    read_as(float{});
  }
  return vectors;
}

}  // namespace nbodymark
