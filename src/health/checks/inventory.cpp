// Each host's configuration and error counters, and what was seen of it during the other checks.

#include <cmath>

#include "nbodymark/comm/thread_team.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/health/check.hpp"
#include "src/health/inventory/nvidia_gpus.hpp"

namespace nbodymark {
namespace inventory {
namespace {

class InventoryCheck final : public Check {
 public:
  explicit InventoryCheck(const CheckContext& context)
      : context_(context), sysfs_(context.options.sysfs) {
    if (is_simulated()) return;
    context.workers.run("reading the inventory", [&] {
      if (context.ends.ranks[context.ends.own].front() != context.session.job.world.rank()) return;
      gpus_.emplace();
      start_ = take_snapshot();
    });
  }

  [[nodiscard]] std::string skip_reason() const override {
    return is_simulated() ? "a simulated host has no hardware of its own" : "";
  }

  /// What was seen during the run comes on top, like the trials of a suspect.
  [[nodiscard]] RowCounts planned_rows() const override {
    const std::uint64_t own = start_.settings.size() + 2 * start_.counters.size();
    return {{ResultKind::probe, context_.session.job.world.sum(own)}};
  }

  void measure(const Suspects& /*suspects*/) override {
    Readings readings = start_.settings;
    readings.insert(start_.counters.begin(), start_.counters.end());
    context_.workers.run("the inventory", [&] { write(readings, 1); });
  }

  void before(std::string_view check) override {
    if (!speaks_for_host()) return;
    if (check == "links") bytes_before_ = read_traffic(sysfs_);
    if (check == "gpu") gpus_->watch_throttling();
  }

  void after(std::string_view check) override {
    constexpr double kLeastBytes = 1 << 20;  // so that idle interfaces get no row
    if (!speaks_for_host() || check != "links" || context_.ends.are_ranks()) return;
    for (const auto& [port, bytes] : read_traffic(sysfs_)) {
      if (bytes_before_.contains(port) && bytes - bytes_before_[port] >= kLeastBytes)
        seen_.set(port, kTraffic, (bytes - bytes_before_[port]) / 1e6, "MB");
    }
  }

  void finish() override {
    context_.workers.run("the inventory's last readings", [&] {
      measure_clocks();
      if (speaks_for_host()) {
        const Readings now = take_snapshot().counters;
        for (const auto& [key, first] : start_.counters)
          seen_.settings[key] = now.contains(key) ? now.at(key) : std::string(kUnreadable);
        seen_.settings.merge(gpus_->throttle_reasons());
        seen_.set("", kDuration, elapsed_.seconds(), "s");
      }
      write(seen_.settings, 2);
    });
  }

 private:
  /// True on the first rank of each host, or on every rank where they stand in for hosts.
  [[nodiscard]] bool speaks_for_host() const { return gpus_.has_value(); }

  [[nodiscard]] Snapshot take_snapshot() const {
    Snapshot snapshot;
    read_host(sysfs_, snapshot);
    read_ports(sysfs_, snapshot);
    gpus_->read(snapshot);
    return snapshot;
  }

  /// Adds the median clock of each of this rank's sockets, with all cores busy.
  void measure_clocks() {
    const std::vector<CpuSet>& cores = context_.cores;
    context_.workers.meet();
    if (cores.empty() || !base_clock_mhz(sysfs_, cores.front().front())) return;
    std::vector<std::optional<double>> loaded_mhz(cores.size());
    ThreadTeam(cores).run(
        [&](int thread) { loaded_mhz[thread] = loaded_clock_mhz(sysfs_, cores[thread].front()); });
    for (const auto& [socket, threads] : context_.threads_by(&CpuLocation::socket)) {
      std::vector<double> base;
      std::vector<double> loaded;
      for (const int thread : threads) {
        const auto base_mhz = base_clock_mhz(sysfs_, cores[thread].front());
        // A thread that is not pinned to one CPU may have left that one idle.
        if (!base_mhz || !loaded_mhz[thread] || cores[thread].size() > 1) continue;
        base.push_back(*base_mhz);
        loaded.push_back(*loaded_mhz[thread]);
      }
      if (base.empty()) continue;
      const std::string part = fmt::format("socket {}", socket);
      seen_.set(part, kBaseClock, std::round(median(base)), "MHz");
      seen_.set(part, kLoadedClock, std::round(median(loaded)), "MHz");
    }
  }

  /// Collective over the workers.
  void write(const Readings& readings, std::uint64_t trial) const {
    std::vector<ProbeRow> rows;
    for (const auto& [key, reading] : readings) {
      rows.push_back({.check = "inventory",
                      .host = context_.ends.names[context_.ends.own],
                      .part = key.first,
                      .trial = trial,
                      .status = Status::ok,
                      .item = key.second,
                      .reading = reading});
    }
    record(context_, gather_rows(context_.workers.ranks(), rows), {});
  }

  const CheckContext& context_;
  fs::path sysfs_;
  Stopwatch elapsed_;
  std::optional<NvidiaGpus> gpus_;
  Snapshot start_;
  Snapshot seen_;
  std::map<std::string, double> bytes_before_;
};

}  // namespace
}  // namespace inventory

std::unique_ptr<Check> inventory_check(const CheckContext& context) {
  return std::make_unique<inventory::InventoryCheck>(context);
}

}  // namespace nbodymark
