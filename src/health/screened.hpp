#pragma once

#include "nbodymark/nbody/screening.hpp"
#include "src/health/check.hpp"

namespace nbodymark {

/// The n-body rate and hashes of some processors, which `compute` and `gpu` share.
class ScreenedCheck : public Check {
 public:
  /// Collective. All take the most `bodies` that any rank asks for.
  ScreenedCheck(const CheckContext& context, const Workers& workers, std::vector<Processor> own,
                std::size_t bodies);

  [[nodiscard]] RowCounts planned_rows() const override;
  void measure(const Suspects& suspects) override;
  void soak(double trial_seconds) override;

 private:
  void start_from_new_bodies(double trial_seconds);

  const CheckContext& context_;
  Workers workers_;
  std::uint64_t processors_;              ///< of the job
  std::unique_ptr<Screening> screening_;  ///< on the workers
  std::uint64_t seed_ = 0;
  std::uint64_t trial_ = 0;
  double trial_seconds_ = 0;
};

}  // namespace nbodymark
