// Prints one core's vector multiply-add rate, from which scripts/speed-check works out the limit.

#include <fmt/core.h>

#include <vector>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/stats/median.hpp"

int main() {
  using namespace nbodymark;
  const std::string isa = cpu::available_isas().front();
  const cpu::Kernels kernels = cpu::kernels_for(isa, Precision::fp64);
  std::vector<double> rates;
  for (int repeat = 0; repeat < 21; ++repeat) {
    const Stopwatch stopwatch;
    const double instructions = kernels.issue_multiply_adds(2'000'000);
    rates.push_back(instructions / stopwatch.seconds());
  }
  fmt::print("{} {} {:.4g}\n", isa, kernels.lanes, median(rates));
}
