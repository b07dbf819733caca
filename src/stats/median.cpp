#include "nbodymark/stats/median.hpp"

#include <algorithm>

namespace nbodymark {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

double percentile(std::vector<double> values, int percent) {
  const auto rank = std::max<std::ptrdiff_t>((std::ssize(values) * percent + 99) / 100, 1);
  std::ranges::nth_element(values, values.begin() + rank - 1);
  return values.at(rank - 1);
}

}  // namespace nbodymark
