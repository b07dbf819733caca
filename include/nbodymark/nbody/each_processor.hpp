#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/nbody/driver.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

/// Some cores or a GPU, which run a copy of the system by themselves.
struct Processor {
  std::string host;  ///< the columns of its rows
  std::string copy;
  std::string device;
  std::vector<CpuSet> thread_cpus;
  std::optional<int> gpu_ordinal;
};

/// The driver's --each, on processors that the caller chooses. It runs `direct` for its rate and
/// `exact` for its hash. Every call is collective over the workers, whose root is the job's root.
class EachProcessor {
 public:
  static constexpr int kRowsPerTrial = 2;

  virtual ~EachProcessor() = default;

  /// Makes later trials start from new bodies, and take about `trial_seconds` each.
  virtual void change_bodies(double trial_seconds) = 0;
  /// Runs trials, and appends the rows that are wrong or that pass `is_kept`.
  virtual void run_trials(int count, const std::function<bool(const NbodyRow&)>& is_kept) = 0;
  /// Not collective. The first error of each of this rank's GPUs that had one, by ordinal. Such a
  /// GPU does no more work and leaves no more rows, while the others go on.
  [[nodiscard]] virtual std::map<int, std::string> gpu_errors() const = 0;
};

/// Collective over `workers`. Their processors are all CPUs, or all GPUs.
std::unique_ptr<EachProcessor> each_processor(Session& session, const Communicator& workers,
                                              const std::vector<Processor>& own, std::size_t bodies,
                                              MakeBackends make_backends);

}  // namespace nbodymark
