#include "src/sweep/benchmarks/benchmark.hpp"

#include <stdexcept>

namespace nbodymark {

const Benchmark& benchmark_of(const Operation& operation) {
  for (const auto family : {point_to_point_benchmarks(), blocking_benchmarks()}) {
    for (const Benchmark& benchmark : family) {
      if (benchmark.name == operation.name) return benchmark;
    }
  }
  throw std::logic_error("an operation lacks its benchmark");
}

}  // namespace nbodymark
