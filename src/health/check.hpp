#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "nbodymark/health/job.hpp"
#include "nbodymark/schema/probe_row.hpp"
#include "nbodymark/sweep/endpoints.hpp"
#include "src/health/workers.hpp"

namespace nbodymark {

/// What every check runs with.
struct CheckContext {
  Session& session;
  const HealthOptions& options;
  MakeBackends make_backends;
  const Endpoints& ends;
  std::vector<CpuSet> cores;  ///< see cores_to_check
  Workers workers;            ///< the ranks that have cores to check

  /// For each socket or NUMA domain, the indices of its entries in `cores`.
  [[nodiscard]] std::map<int, std::vector<int>> threads_by(Topology::Level level) const;
};

/// The endpoints and links that a check measures again. Only the root knows them.
struct Suspects {
  /// Every host is measured each time, so that the load is what it was at first. But where there
  /// are suspects, only their rows and those of their witnesses are kept.
  [[nodiscard]] bool keeps_rows_of(const std::string& host, const Endpoints& ends) const;

  std::set<int> hosts;
  std::set<EndPair> links;
  std::set<int> witnesses;  ///< the good hosts that the findings name
  std::vector<int> good;    ///< all without a finding
};

using RowCounts = std::map<ResultKind, std::uint64_t>;

/// Every call is collective.
class Check {
 public:
  virtual ~Check() = default;

  /// Why it cannot run in this job; empty if it can.
  [[nodiscard]] virtual std::string skip_reason() const { return ""; }
  /// The rows of the first measurement.
  [[nodiscard]] virtual RowCounts planned_rows() const = 0;
  /// The first call has no suspects. Later ones add later trials.
  virtual void measure(const Suspects& suspects) = 0;
  /// Runs one round of a soak on fresh data, if this check takes part in soaks.
  virtual void soak(double /*trial_seconds*/) {}
  /// Every check hears of the start and the end of each check's first measurement.
  virtual void before(std::string_view /*check*/) {}
  virtual void after(std::string_view /*check*/) {}
  /// Called once, when everything has been measured.
  virtual void finish() {}
};

// Each check has its own file in checks/.
std::unique_ptr<Check> inventory_check(const CheckContext& context);
std::unique_ptr<Check> compute_check(const CheckContext& context);
std::unique_ptr<Check> memory_check(const CheckContext& context);
std::unique_ptr<Check> noise_check(const CheckContext& context);
std::unique_ptr<Check> links_check(const CheckContext& context);
std::unique_ptr<Check> gpu_check(const CheckContext& context);

/// Collective over `ranks`. The root gets every rank's rows.
std::vector<ProbeRow> gather_rows(const Communicator& ranks, const std::vector<ProbeRow>& own);

/// Appends the rows that are wrong, and those that the suspects keep.
void record(const CheckContext& context, std::vector<ProbeRow> rows, const Suspects& suspects);

}  // namespace nbodymark
