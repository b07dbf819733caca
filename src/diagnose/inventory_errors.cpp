// Error counters that rose during the run, and GPUs that report trouble.

#include <algorithm>
#include <array>
#include <cmath>

#include "nbodymark/core/host_list.hpp"
#include "src/diagnose/inventory.hpp"

namespace nbodymark::inventory {
namespace {

struct Counter {
  Name item;
  Name cause;
  double harmless_per_minute = 0;
  HealthVerdict verdict = HealthVerdict::wrong;
};

constexpr Name kBadCable = "a bad cable, connector or port";
constexpr Name kBadMemory = "failing memory";
// Links are specified to have a small bit error rate, and they recover from such errors.
constexpr auto kCounters =
    std::to_array<Counter>({{kCorrectedErrors, kBadMemory},
                            {kUncorrectedErrors, kBadMemory},
                            {kRemappedRows, kBadMemory},
                            {kThermalEvents, "poor cooling", 0, HealthVerdict::slow},
                            {kSymbolErrors, kBadCable, 2},
                            {kPacketErrors, kBadCable, 2},
                            {kLinkErrors, kBadCable},
                            {kLinkDowns, kBadCable},
                            {kPcieReplays, "a badly seated card or riser", 8}});

/// Returns false if the counter was not read again.
bool judge_counter(const Host& host, Key key, const Counter& counter, Diagnosis& diagnosis) {
  const Number first = amount_of(reading_of(host.start, key));
  const Number last = amount_of(reading_of(host.end, key));
  if (reading_of(host.end, key) == kUnreadable) {
    diagnosis.findings.push_back(finding_of(
        host, key, HealthVerdict::missing,
        fmt::format("its {} can no longer be read: the device or its link was lost", key.second)));
    return true;
  }
  if (!first || !last) return false;
  // InfiniBand's counters of these have 16 and 8 bits, and stop at their maximum.
  const bool is_full = (key.second == kSymbolErrors && *first == 0xffff) ||
                       (key.second == kLinkDowns && *first == 0xff);
  if (is_full && first == last && key.first.find(" port ") != Name::npos) {
    diagnosis.findings.push_back(
        finding_of(host, key, HealthVerdict::missing,
                   fmt::format("its counter of {} is full, so new errors cannot be counted; reset "
                               "it with perfquery -R",
                               key.second)));
    return true;
  }
  // A count that fell was reset, so all of it is new.
  const double rise = *last >= *first ? *last - *first : *last;
  const double seconds = amount_of(reading_of(host.end, {"", kDuration})).value_or(0);
  if (rise > counter.harmless_per_minute * std::max(1.0, std::ceil(seconds / 60))) {
    Finding& found = diagnosis.findings.emplace_back(finding_of(
        host, key, counter.verdict,
        fmt::format("{} rose by {:.0f} during the run: {}", key.second, rise, counter.cause)));
    found.value = rise;
    found.baseline = 0;
    found.scale = Scale::time;
  } else if (rise > 0) {
    diagnosis.differences.push_back(
        {host.name, label_of(key) + " during the run", fmt::format("{:.0f}", rise), "0"});
  }
  return true;
}

void judge_gpus(const Host& host, Diagnosis& diagnosis) {
  for (const auto& [key, state] : host.start) {
    if (key.second == kState && key.first.starts_with("gpu ") && state != kActive) {
      diagnosis.findings.push_back(
          finding_of(host, key, HealthVerdict::missing, fmt::format("NVML reports: {}", state)));
    }
  }
  // A busy GPU rightly meets its power cap, and a change of clocks may show as a hardware slowdown.
  for (const auto& [key, reasons] : host.end) {
    if (key.second == kThrottleReasons &&
        (reasons.find(kThermalSlowdown) != Name::npos || reasons.find(kPowerBrake) != Name::npos)) {
      diagnosis.findings.push_back(finding_of(host, key, HealthVerdict::slow,
                                              fmt::format("the GPU was throttled: {}", reasons)));
    }
  }
}

}  // namespace

bool is_counter(Name item) { return std::ranges::count(kCounters, item, &Counter::item) > 0; }

void judge_errors(const Hosts& hosts, bool is_complete, Diagnosis& diagnosis) {
  Cells unfinished;
  Cells without_edac;
  for (const Host& host : hosts) {
    bool is_finished = true;
    for (const auto& [key, reading] : host.start) {
      const auto* counter = std::ranges::find(kCounters, key.second, &Counter::item);
      if (counter != kCounters.end()) is_finished &= judge_counter(host, key, *counter, diagnosis);
    }
    judge_gpus(host, diagnosis);
    if (!is_finished) unfinished.emplace_back(real_host(host.name));
    if (!host.start.contains({"", kCorrectedErrors}))
      without_edac.emplace_back(real_host(host.name));
  }
  // Many links go down at once when a switch restarts.
  const auto went_down = [](const Finding& found) {
    return found.metric == kLinkDowns && found.verdict == HealthVerdict::wrong;
  };
  std::vector<Finding> link_downs;
  std::ranges::copy_if(diagnosis.findings, std::back_inserter(link_downs), went_down);
  std::erase_if(diagnosis.findings, went_down);
  blame_hosts_or_cluster(std::move(link_downs), hosts, diagnosis);
  if (is_complete && !unfinished.empty()) {
    diagnosis.incompleteness.push_back(fmt::format(
        "the error counters of {} were not read at the end", slurm_host_list(unfinished)));
  }
  if (!without_edac.empty()) {
    diagnosis.notes.push_back(
        fmt::format("Corrected memory errors would go unseen on {}, for lack of EDAC counters.",
                    slurm_host_list(without_edac)));
  }
}

}  // namespace nbodymark::inventory
