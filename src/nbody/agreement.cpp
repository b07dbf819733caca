#include "nbodymark/nbody/agreement.hpp"

#include <algorithm>

#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

void Agreement::check(const Case& shape, const Preparation& preparation, Measurement& result) {
  std::erase_if(bases_, [&](const Base& base) {
    return base.shape.bodies != shape.bodies || base.shape.precision != shape.precision;
  });

  if (!std::isfinite(preparation.checksum))
    result.faults.emplace_back("the checksum is not finite");
  if (!bases_.empty() && bases_.front().shape != shape) {
    const Base& base = bases_.front();
    const double allowed = preparation.checksum_tolerance + base.preparation.checksum_tolerance;
    if (!checksums.count(std::abs(preparation.checksum - base.preparation.checksum) <= allowed)) {
      result.faults.push_back(fmt::format(
          "the checksum is {}, but {} gave {}; rounding allows a difference of {:.1e}",
          preparation.checksum, base.shape.describe(), base.preparation.checksum, allowed));
    }
  }

  const auto earlier = std::ranges::find(bases_, shape, &Base::shape);
  if (earlier != bases_.end() && !trial_hashes.count(result.state_hash == earlier->state_hash)) {
    result.faults.push_back(fmt::format(
        "the state hash is {}, but an earlier trial ended in {}; one of the two was corrupted",
        format_hash(result.state_hash), format_hash(earlier->state_hash)));
  }

  const auto exact = std::ranges::find_if(bases_, [&](const Base& base) {
    return base.shape.kernel == ForceKernel::exact && base.preparation.steps == preparation.steps;
  });
  if (shape.kernel == ForceKernel::exact && exact != bases_.end() && exact != earlier &&
      !exact_hashes.count(result.state_hash == exact->state_hash)) {
    result.faults.push_back(fmt::format("the exact kernel's state hash is {}, but {} gave {}",
                                        format_hash(result.state_hash), exact->shape.describe(),
                                        format_hash(exact->state_hash)));
  }

  if (result.faults.empty() && earlier == bases_.end()) {
    bases_.push_back({shape, preparation, result.state_hash});
  }
}

}  // namespace nbodymark
