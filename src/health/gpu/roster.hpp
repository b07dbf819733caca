#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/health/check.hpp"
#include "src/health/gpus.hpp"

namespace nbodymark {

/// A host's GPUs, which of them have failed, and the rows that this rank has yet to record.
class GpuRoster {
 public:
  /// Collective. A driver or a GPU that cannot start gets its row with the first stage.
  explicit GpuRoster(const CheckContext& context);

  [[nodiscard]] const std::vector<HostGpu>& visible() const { return survey_.visible; }
  [[nodiscard]] const std::vector<HostGpu>& own() const { return own_; }
  [[nodiscard]] int on_host() const { return on_host_; }
  /// Whether this rank has a GPU to test, or a fault to report.
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] bool has_failed(const HostGpu& gpu) const { return failed_.contains(gpu.number); }
  /// Whether every GPU of the host is visible to this rank, and none has failed.
  [[nodiscard]] bool is_whole() const;

  /// Runs `work` unless the GPU has failed. An error of CUDA makes it fail.
  void attempt(const HostGpu& gpu, const std::function<void()>& work);
  /// Takes errors, by ordinal, of which none is known to have come first.
  void add_errors(const std::map<int, std::string>& errors);
  /// Names the GPU, and leaves it out of later tests.
  void fail(const HostGpu& gpu, const std::string& reason);

  /// The start of a row for a GPU, or for a `part` of this rank's host.
  [[nodiscard]] ProbeRow row_for(const HostGpu& gpu) const;
  [[nodiscard]] ProbeRow row_for(std::string part, std::string device) const;
  /// Adds a copy of `row` for each trial, in which `set` puts that trial's values.
  void add_trials(ProbeRow row, const std::function<void(ProbeRow&, int)>& set);
  void add_wrong(ProbeRow row, const std::string& reason);

  /// Later rows get new trial numbers, and later tests new data.
  void begin_measurement() { ++measurements_; }
  [[nodiscard]] std::uint64_t seed() const { return measurements_; }
  [[nodiscard]] bool is_first_measurement() const { return measurements_ == 1; }

  /// Collective. Runs `work` on the workers, records its rows, and tells all of a host's ranks
  /// which GPUs have failed.
  void run_stage(const Workers& workers, const std::string& activity, const Suspects& suspects,
                 const std::function<void()>& work);

 private:
  [[nodiscard]] std::uint64_t first_trial() const;

  const CheckContext& context_;
  GpuSurvey survey_;
  std::vector<HostGpu> own_;
  int on_host_;
  std::set<int> failed_;                      ///< by number
  std::map<std::string, int> first_to_give_;  ///< by CUDA's text for an error, a GPU's number
  std::vector<ProbeRow> rows_;
  std::uint64_t measurements_ = 0;
};

}  // namespace nbodymark
