#pragma once

#include "nbodymark/nbody/each_processor.hpp"
#include "src/health/check.hpp"

namespace nbodymark {

/// Checks the n-body rate and hashes of some processors, for both `compute` and `gpu`.
class ProcessorCheck : public Check {
 public:
  /// Collective. All take the most `bodies` that any rank asks for.
  ProcessorCheck(const CheckContext& context, const Workers& workers,
                 const std::vector<Processor>& own, std::size_t bodies,
                 double trial_seconds = 0.25);

  [[nodiscard]] RowCounts planned_rows() const override;
  void measure(const Suspects& suspects) override;
  void soak(double trial_seconds) override;

  /// See EachProcessor. Only workers may call it.
  [[nodiscard]] std::map<int, std::string> gpu_errors() const { return copies_->gpu_errors(); }

 private:
  const CheckContext& context_;
  Workers workers_;
  double trial_seconds_;
  std::uint64_t processors_;               ///< of the job
  std::unique_ptr<EachProcessor> copies_;  ///< on the workers
  bool has_bodies_ = false;
};

}  // namespace nbodymark
