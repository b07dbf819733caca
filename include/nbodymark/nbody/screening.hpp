#pragma once

#include <cstdint>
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

/// The driver's trials on processors that the caller chooses: `direct` for its rate and `exact` for
/// its hash, with the same bodies and steps everywhere. A rank's processors take turns. Every call
/// is collective over the workers, whose root is the job's.
class Screening {
 public:
  static constexpr int kRowsPerTrial = 2;

  virtual ~Screening() = default;

  /// Starts from new bodies. With `trial_seconds`, it sets the steps anew.
  virtual void prepare(std::uint64_t seed, std::optional<double> trial_seconds) = 0;
  /// The root gets every processor's rows. A hash that most trials of these bodies lack is wrong.
  virtual std::vector<NbodyRow> run_trial(std::uint64_t trial) = 0;
};

/// Collective over `workers`. Their processors are all CPUs, or all GPUs.
std::unique_ptr<Screening> make_screening(Session& session, const Communicator& workers,
                                          std::vector<Processor> own, std::size_t bodies,
                                          MakeBackends make_backends);

}  // namespace nbodymark
