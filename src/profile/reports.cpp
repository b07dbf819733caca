#include "src/profile/reports.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/machine.hpp"

namespace nbodymark {

using Json = nlohmann::json;

RankTimes times_in(std::string_view counts) {
  RankTimes times{};
  std::memcpy(&times, counts.data(), std::min(sizeof times, counts.size()));
  return times;
}

std::string rank_report(std::string_view counts, const Survey& survey, const HostPower& power,
                        bool reads_host) {
  const RankTimes times = times_in(counts);
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  Json report{{"host", host.data()},
              {"cpu", cpu_model()},
              {"runtime", times.runtime},
              {"mpi_seconds", times.mpi_seconds},
              {"reads_host", reads_host}};
  for (int domain = 0; domain < kDomains; ++domain) {
    report["expected"].push_back(!survey[domain].sensors.empty());
    report["watts"].push_back(power.watts[domain] ? Json(power.watts[domain].value()) : Json());
  }
  for (const Sensor& sensor : survey[kGpu].sensors) report["gpus"].push_back(sensor.gpu_uuid);
  for (std::size_t at = sizeof times; at + sizeof(CallCount) <= counts.size();
       at += sizeof(CallCount)) {
    CallCount count{};
    std::memcpy(&count, &counts[at], sizeof count);
    const CallTotals& all = count.totals;
    report["calls"].push_back({count.function.data(), count.ranks, all.calls, all.remote_calls,
                               all.bytes, all.time, all.overlap});
  }
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void RankReports::add(const std::string& text) {
  if (text.empty()) {
    silent_rank_ = silent_rank_.value_or(outside_mpi_.size());
    return;
  }
  Json report = Json::parse(text);
  const double runtime = report["runtime"];
  const double mpi_seconds = report["mpi_seconds"];
  runtime_ = std::max(runtime_, runtime);
  mpi_seconds_ += mpi_seconds;
  outside_mpi_.push_back(std::max(0.0, runtime - mpi_seconds));
  for (const Json& entry : report["calls"]) {
    const CallTotals totals{entry[2], entry[3], entry[4], entry[5], entry[6]};
    totals_for(calls_, {entry[0], entry[1], totals.bytes / totals.calls}) += totals;
  }

  Host& host = hosts_[report["host"].get<std::string>()];
  host.cpu = report["cpu"];
  HostShare& share = power_.emplace_back();
  share.is_reader = report["reads_host"] && !std::exchange(host.has_reader, true);
  std::size_t new_gpus = 0;
  for (const Json& gpu : report["gpus"])
    new_gpus += host.gpus.insert(gpu.get<std::string>()).second ? 1 : 0;
  for (int domain = 0; domain < kDomains; ++domain) {
    if (domain == kGpu ? new_gpus == 0 : !share.is_reader) continue;
    share.expected[domain] = report["expected"][domain];
    // A sum that holds some of another rank's GPUs cannot be used.
    const bool overlaps = domain == kGpu && new_gpus < report["gpus"].size();
    if (const Json& watts = report["watts"][domain]; watts.is_number() && !overlaps)
      share.watts[domain] = watts.get<double>();
  }
}

void RankReports::describe(RunRecord& record) const {
  if (silent_rank_) {
    throw run_error(
        "rank {} has lost its connection to nbodymark-profile. Start the application directly, and "
        "not through a program that closes its files",
        *silent_rank_);
  }
  record.ranks = static_cast<int>(outside_mpi_.size());
  for (const auto& [name, host] : hosts_) record.hosts.push_back({name, host.cpu});
}

void RankReports::describe(ProfileRow& row) const {
  row.ranks = static_cast<int>(outside_mpi_.size());
  row.hosts = static_cast<int>(hosts_.size());
  row.runtime = runtime_;
  row.mpi_seconds = mpi_seconds_ / row.ranks;
  const auto busiest = std::ranges::max_element(outside_mpi_);
  row.busiest_seconds = *busiest;
  row.busiest_rank = static_cast<int>(busiest - outside_mpi_.begin());
  for (const auto& [key, totals] : calls_) row.calls += totals.calls;
  if (std::ranges::count(power_, true, &HostShare::is_reader) != row.hosts) return;
  const TrialPower power = combine_hosts(power_, kCpu);
  row.power_sys = power.watts_per_host[kSystem];
  row.power_cpu = power.watts_per_host[kCpu];
  row.power_mem = power.watts_per_host[kMemory];
  row.power_gpu = power.watts_per_host[kGpu];
  if (power.total_watts) row.energy_joules = *power.total_watts * runtime_;
}

std::vector<CallsRow> RankReports::calls(const std::string& run_id) const {
  std::vector<CallsRow> rows;
  for (const auto& [key, all] : calls_) {
    rows.push_back({run_id, key.function, key.ranks, all.bytes / all.calls, all.calls, all.time,
                    all.bytes, all.remote_calls, all.overlap});
  }
  return rows;
}

}  // namespace nbodymark
