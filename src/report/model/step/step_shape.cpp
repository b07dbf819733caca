#include "src/report/model/step/step_shape.hpp"

#include <cmath>

#include "nbodymark/core/quantity.hpp"

namespace nbodymark {
namespace {

constexpr double kPositionReals = 4;  // with the mass
constexpr double kForceReals = 3;

std::string transport_of(const std::string& backend) {
  if (backend == "MPI") return "mpi";
  if (backend == "CUDA+NCCL") return "nccl";
  return backend == "CUDA+MPI" ? "cuda-mpi" : "";
}

}  // namespace

StepShape::StepShape(const std::function<std::string(std::string_view)>& key, double evaluations,
                     std::vector<double> cache_bytes, const ExchangeTimes& sweep)
    : evaluations_per_step(evaluations),
      transport_(transport_of(key("backend"))),
      is_ring_(key("exchange") == "ring"),
      is_symmetric_(key("kernel") == "symmetric"),
      real_bytes_(key("precision") == "fp32" ? 4 : 8),
      cache_bytes_(std::move(cache_bytes)),
      sweep_(&sweep) {
  if (key("backend").starts_with("CUDA")) cache_bytes_.clear();  // those on record are the CPU's
}

std::optional<ExchangeTimes::Hop> StepShape::exchange(double bodies, double ranks) const {
  if (ranks < 2) return std::nullopt;
  const double array_bytes = std::ceil(bodies / ranks) * real_bytes_;
  auto step = sweep_->hop(transport_, is_ring_ ? "sendrecv" : "allgather", ranks,
                          kPositionReals * array_bytes);
  const auto reactions = sweep_->hop(transport_, "sendrecv", ranks, kForceReals * array_bytes);
  if (!step || !reactions) return std::nullopt;
  // With each pair once, a block is needed half way round, and the reactions on it come back.
  const double half_way = std::floor(ranks / 2);
  step->seconds *= is_ring_ && is_symmetric_ ? half_way : ranks - 1;
  if (is_symmetric_) step->seconds += half_way * reactions->seconds;
  step->seconds *= evaluations_per_step;
  return step;
}

double StepShape::rank_bytes(double bodies, double ranks) const {
  const double blocks = is_ring_ ? std::min(ranks, 2.0) : ranks;
  return (kPositionReals * blocks + kForceReals) * real_bytes_ * bodies / ranks;
}

std::string StepShape::cache_between(double measured_bytes, double forecast_bytes) const {
  for (std::size_t level = cache_bytes_.size(); level > 0; --level) {
    const double bytes = cache_bytes_[level - 1];
    if (measured_bytes <= bytes && bytes < forecast_bytes)
      return fmt::format("L{} cache of {}", level, format_bytes(bytes));
  }
  return "";
}

}  // namespace nbodymark
