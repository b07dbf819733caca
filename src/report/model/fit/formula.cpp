#include "src/report/model/fit/formula.hpp"

#include <cmath>
#include <numeric>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

std::string power_text(const std::string& base, int twelfths) {
  if (twelfths == 12) return base;
  if (twelfths % 3 == 0) return fmt::format("{}^{}", base, twelfths / 12.0);
  const int common = std::gcd(twelfths, 12);
  return fmt::format("{}^({}/{})", base, twelfths / common, 12 / common);
}

}  // namespace

double Factor::at(double x) const {
  return std::pow(x, twelfths / 12.0) * std::pow(std::log2(x), logs);
}

double Formula::at(const Configuration& configuration) const {
  double sum = 0;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    double product = coefficients[term];
    for (std::size_t at = 0; at < configuration.size(); ++at)
      product *= terms[term][at].at(configuration[at]);
    sum += product;
  }
  return sum;
}

std::string Formula::text(std::span<const std::string> names) const {
  std::vector<std::string> parts;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    std::vector<std::string> above{fmt::format("{:.4g}", coefficients[term])};
    std::vector<std::string> below;
    for (std::size_t at = 0; at < names.size(); ++at) {
      const Factor& factor = terms[term][at];
      if (factor.twelfths != 0)
        (factor.twelfths > 0 ? above : below)
            .push_back(power_text(names[at], std::abs(factor.twelfths)));
      if (factor.logs > 0) above.push_back(power_text("log2(" + names[at] + ")", 12 * factor.logs));
    }
    parts.push_back(join(above, " * "));
    if (!below.empty())
      parts.back() += below.size() > 1 ? " / (" + join(below, " * ") + ")" : " / " + below.front();
  }
  return join(parts, " + ");
}

}  // namespace nbodymark
