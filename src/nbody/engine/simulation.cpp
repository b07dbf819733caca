#include "src/nbody/engine/simulation.hpp"

#include <utility>

namespace nbodymark {
namespace {

std::size_t state_bytes(const Partition& partition) {
  return 4 * partition.position_bytes() + 5 * partition.vector_bytes();
}

}  // namespace

Simulation::Simulation(const RankContext& context, ExchangeKind exchange,
                       const Integrator& integrator, const Physics& physics, Bodies initial)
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

  scheme_ = integrator.scheme(state_, physics);
  run(scheme_.start);
}

Snapshot Simulation::snapshot() {
  const Update clear{.out = spare_};
  context_.device.update({&clear, 1}, 3 * context_.partition.stride());
  exchange_->add_forces(state_.positions, spare_);

  Snapshot now{download_bodies(state_.positions, state_.velocities), download(spare_)};
  for (Vector3& acceleration : now.accelerations) {
    for (double& component : acceleration) component *= gravity_;
  }
  return now;
}

Device::Action Simulation::prepare_to_keep_bodies() {
  kept_ = context_.device.allocate(2 * context_.partition.vector_bytes());
  return [this] {
    const std::array<Update, 2> copies{
        {{kept_.get(), state_.positions}, {kept_velocities(), state_.velocities}}};
    context_.device.update(copies, 3 * context_.partition.stride());
  };
}

/// The masses stay the host's, so that one that the device has wrong shows in the checks.
Bodies Simulation::download_bodies(const std::byte* positions, const std::byte* velocities) {
  Bodies bodies = initial_;
  const std::vector<Vector3> places = download(positions);
  const std::vector<Vector3> speeds = download(velocities);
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
    if (!stage.updates.empty())
      context_.device.update(stage.updates, 3 * context_.partition.stride());
    if (stage.forces_at != nullptr) exchange_->add_forces(stage.forces_at, state_.accelerations);
  }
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
