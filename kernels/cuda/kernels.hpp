#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>

#include "kernels/work.hpp"

// Each function queues kernels on the current GPU and returns the first launch's error. Forces are
// added, with G = 1. A diagonal, where there is one, is 0.
namespace nbodymark::gpu {

/// The kernels count a block's bodies in an int.
inline constexpr std::size_t kMostBodies = std::size_t{1} << 30;

struct Target {
  cudaStream_t stream;
  int multiprocessors;
};

cudaError_t add_direct_forces(const Target& target, const Pairs& pairs, double softening_squared);
cudaError_t add_exact_forces(const Target& target, const Pairs& pairs, double softening_squared);

/// Bounded whatever the number of bodies: about 400 MB on 128 multiprocessors or more.
std::size_t symmetric_scratch_bytes(int multiprocessors, Precision precision, std::size_t bodies);
cudaError_t add_symmetric_forces(const Target& target, const Pairs& pairs, double softening_squared,
                                 std::byte* scratch);

/// Writes one PairSums for each row.
cudaError_t sum_pairs_by_row(const Target& target, const Pairs& pairs, double softening_squared,
                             PairSums* by_row);

cudaError_t apply_updates(const Target& target, std::span<const Update> updates,
                          Precision precision, std::size_t reals);

/// From r² to r⁻³, in the symmetric and direct kernels.
constexpr double weight_flops(Precision precision) { return precision == Precision::fp64 ? 10 : 3; }

/// Runs independent multiply-adds. Each of the probe's threads writes how many it made.
cudaError_t issue_multiply_adds(const Target& target, Precision precision, std::size_t rounds,
                                double* counts);
std::size_t probe_threads(int multiprocessors);
double probe_flops_per_round(int multiprocessors);

/// Fails if the program holds no code for the current GPU.
cudaError_t find_kernel_image();

}  // namespace nbodymark::gpu
