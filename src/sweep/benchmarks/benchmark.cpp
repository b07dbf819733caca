#include "src/sweep/benchmarks/benchmark.hpp"

#include <stdexcept>

namespace nbodymark {

const Benchmark& benchmark_of(const Operation& operation) {
  const std::string_view name =
      operation.is_nonblocking() ? operation.blocking_name : operation.name;
  for (const auto family :
       {point_to_point_benchmarks(), windowed_benchmarks(), one_sided_benchmarks(),
        atomic_benchmarks(), collective_benchmarks(), vector_benchmarks()}) {
    for (const Benchmark& benchmark : family) {
      if (benchmark.name == name) return benchmark;
    }
  }
  throw std::logic_error("an operation lacks its benchmark");
}

}  // namespace nbodymark
