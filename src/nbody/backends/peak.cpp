#include <algorithm>
#include <cmath>

#include "src/nbody/backends/backend.hpp"

namespace nbodymark {

double measure_peak_flops(const Communicator& ranks, Device& device) {
  constexpr double kProbeSeconds = 2e-3;  // a GPU's launch and wait take under 1% of it
  constexpr int kFullProbes = 3;
  double best = 0;
  double rounds = 1;
  for (int full_probes = 0; full_probes < kFullProbes;) {
    device.drain();
    ranks.barrier();
    const PeakProbe probe = device.issue_multiply_adds(static_cast<std::size_t>(rounds));
    // A probe that was interrupted looks long enough, so its length goes by the best rate so far.
    best = std::max(best, probe.flops_per_second);
    const double seconds = ranks.max(probe.flops / best);
    if (seconds >= kProbeSeconds) {
      ++full_probes;
    } else {
      rounds = std::ceil(rounds * 1.2 * kProbeSeconds / seconds);
    }
  }
  ranks.sum({&best, 1});
  return best;
}

}  // namespace nbodymark
