// The loop that anyone would write, for scripts/speed-check to compile with -ffast-math.
// Prints "PRECISION INTERACTIONS_PER_SECOND" for the N that it is given.

#include <chrono>
#include <cmath>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

template <class T>
double interactions_per_second(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<T> uniform;
  std::vector<T> x(count), y(count), z(count), mass(count);
  for (std::vector<T>* values : {&x, &y, &z, &mass}) {
    for (T& value : *values) value = uniform(random);
  }

  constexpr int kEvaluations = 4;
  [[maybe_unused]] volatile T kept = 0;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t row = 0; row < kEvaluations * count; ++row) {
    const std::size_t i = row % count;
    T ax = 0, ay = 0, az = 0;
    for (std::size_t j = 0; j < count; ++j) {
      const T dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      const T inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + static_cast<T>(1e-4));
      const T pull = mass[j] * inverse * inverse * inverse;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    kept = ax + ay + az;
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  return static_cast<double>(kEvaluations * count * (count - 1)) / seconds.count();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::size_t count = std::stoul(argv[1]);
  std::cout << "fp64 " << interactions_per_second<double>(count) << '\n'
            << "fp32 " << interactions_per_second<float>(count) << '\n';
}
