#include <unistd.h>

#include "src/nbody/run/trial_power.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class Sensors : public Scratch {
 protected:
  void zone(const std::string& folder, const std::string& name,
            const std::string& microjoules) const {
    write("class/powercap/" + folder + "/name", name + "\n");
    write("class/powercap/" + folder + "/energy_uj", microjoules + "\n");
    write("class/powercap/" + folder + "/max_energy_range_uj", "1000000000\n");
  }

  /// The summed mean of a domain's sensors over `changes`, which come 10 s apart.
  [[nodiscard]] double watts(Domain domain, const std::vector<std::function<void()>>& changes) {
    const Survey survey = survey_sensors(path(""));
    const std::vector<Sensor>& sensors = survey[domain].sensors;
    std::vector<PowerTrace> traces(sensors.begin(), sensors.end());
    for (std::size_t step = 0; step <= changes.size(); ++step) {
      if (step > 0) changes[step - 1]();
      for (std::size_t at = 0; at < sensors.size(); ++at)
        traces[at].add(10.0 * static_cast<double>(step), sensors[at].read());
    }
    double sum = 0;
    skip_reason = survey[domain].skip_reason;
    for (const PowerTrace& trace : traces) {
      sum += trace.mean_watts();
      skip_reason += trace.skip_reason();
    }
    return sum;
  }

  std::string skip_reason;
};

TEST_F(Sensors, RaplCountsEachPackageOnceThroughItsWraps) {
  const auto set = [&](const std::string& first, const std::string& second) {
    return [=, this] {
      zone("intel-rapl:1", "package-0", first);
      zone("intel-rapl:2", "package-1", second);
      for (const char* repeat : {"intel-rapl-mmio:0", "intel-rapl/intel-rapl:1"})
        zone(repeat, "package-0", first);
      zone("intel-rapl:1:0", "core", first);
      zone("intel-rapl:0", "psys", first);
    };
  };
  set("900000000", "0")();
  // 800 J and 100 J in each 10 s, on counters that wrap at 1000 J.
  EXPECT_DOUBLE_EQ(watts(kCpu, {set("700000000", "100000000"), set("500000000", "200000000")}), 90);
  EXPECT_EQ(skip_reason, "");
  EXPECT_TRUE(survey_sensors(path(""))[kSystem].sensors.empty());
  EXPECT_THAT(survey_sensors(path(""))[kMemory].skip_reason, HasSubstr("RAPL dram: not present"));
}

TEST_F(Sensors, DiesThatShowTheirPackagesCounterCountOnce) {
  // Package 0 is as AMD's, and draws 30 W. Package 1 is as Intel's, whose dies draw 10 W and 20 W.
  const auto set = [&](int tens_of_seconds) {
    return [=, this] {
      const auto microjoules = [&](int first, int watts) {
        return std::to_string(first + tens_of_seconds * watts * 10) + "000000";
      };
      for (const std::string die : {"0", "1", "2"})
        zone("intel-rapl:" + die, "package-0-die-" + die, microjoules(7, 30));
      zone("intel-rapl:a", "package-1-die-0", microjoules(7, 10));
      zone("intel-rapl:b", "package-1-die-1", microjoules(9, 20));
    };
  };
  set(0)();
  EXPECT_DOUBLE_EQ(watts(kCpu, {set(1)}), 60);
}

void nap(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

TEST_F(Sensors, TheClockIsReadOnlyInsideTheTimedRegion) {
  write("khz", "800000\n");
  const Survey none;
  Meter meter(none, {path("khz")}, [] { nap(0.1); });
  write("khz", "3000000\n");
  meter.start();
  nap(0.4);
  EXPECT_EQ(meter.stop().cpu_ghz, 3);

  write("khz", "800000\n");
  Meter brief(none, {path("khz")}, [] { nap(0.1); });
  brief.start();
  EXPECT_EQ(brief.stop().cpu_ghz, std::nullopt);
}

/// A package that draws 100 W in the timed region and nothing outside it, beside a meter that takes
/// 0.2 s to answer, on a host that waits as long for the others.
TEST(Meters, SlowSensorsAndHostsDoNotWidenTheEnergyWindow) {
  const Stopwatch clock;
  std::atomic<double> begin_seconds = HUGE_VAL;
  std::atomic<double> end_seconds = HUGE_VAL;
  const auto joules = [&] {
    return Reading{100 *
                   std::max(0.0, std::min(clock.seconds(), end_seconds.load()) - begin_seconds)};
  };
  const auto slowly = [&] {
    nap(0.2);
    return joules();
  };
  Survey survey;
  survey[kSystem].sensors = {{.read = slowly, .shortest_seconds = 1}};
  survey[kCpu].sensors = {{.read = joules, .shortest_seconds = 0.05}};
  survey[kGpu] = survey[kSystem];

  Meter meter(survey, {}, [] { nap(0.2); });
  begin_seconds = clock.seconds();
  meter.start();
  nap(1.15);
  end_seconds = clock.seconds();
  const HostPower power = meter.stop();
  EXPECT_NEAR(power.watts[kCpu].value_or(0), 100, 3);
  EXPECT_EQ(power.watts[kSystem], std::nullopt);
  EXPECT_THAT(power.skip_reasons[kSystem], HasSubstr("the trial is too short"));
}

TEST_F(Sensors, OneZoneThatIsRefusedSpoilsTheSum) {
  zone("intel-rapl:0", "package-0", "1");
  zone("intel-rapl:1", "package-1", "1");
  ASSERT_TRUE(exits(shell("chmod -R a+rX . && chmod 0 class/powercap/intel-rapl:1/energy_uj"), 0));
  const uid_t user = geteuid();
  ASSERT_TRUE(user != 0 || seteuid(65534) == 0);  // root may read anything
  const Source source = survey_sensors(path(""))[kCpu];
  ASSERT_EQ(seteuid(user), 0);
  EXPECT_TRUE(source.sensors.empty());
  EXPECT_THAT(source.skip_reason, HasSubstr("intel-rapl:1/energy_uj: Permission denied"));
}

TEST_F(Sensors, CrayCountersInBothFormats) {
  const auto set = [&](const std::string& file, const std::string& text) {
    return [=, this] { write("cray/pm_counters/" + file, text); };
  };
  set("energy", "1000 J\n")();
  set("startup", "1\n")();
  EXPECT_DOUBLE_EQ(watts(kSystem, {set("energy", "2300 J\n")}), 130);
  set("memory_energy", "10 J 1000000 us\n")();
  EXPECT_DOUBLE_EQ(watts(kMemory, {set("memory_energy", "106 J 9000000 us\n")}), 12);
  EXPECT_EQ(skip_reason, "");
  (void)watts(kSystem, {set("energy", "5 J\n")});
  EXPECT_EQ(skip_reason, "the sensor's counter went backwards");
  (void)watts(kSystem, {set("startup", "2\n")});
  EXPECT_EQ(skip_reason, "a reading failed");
  (void)watts(kSystem, {[] {}});
  EXPECT_EQ(skip_reason, "the sensor's reading did not change");
}

TEST_F(Sensors, TheAcpiMeterIsIntegratedAndOtherMonitorsAreNot) {
  const auto set = [&](const char* microwatts) {
    return [=, this] { write("class/hwmon/hwmon1/device/power1_average", microwatts); };
  };
  write("class/hwmon/hwmon0/name", "amdgpu\n");
  write("class/hwmon/hwmon0/power1_average", "50000000\n");
  write("class/hwmon/hwmon1/device/name", "power_meter\n");
  set("90000000\n")();
  EXPECT_DOUBLE_EQ(watts(kSystem, {set("300000000\n"), set("400000000\n")}), 350);
}

TEST(Hosts, PowerIsAMeanAndEnergyASumOverAllOrNothing) {
  const auto host = [](std::optional<double> system, std::optional<double> cpu,
                       std::optional<double> memory) {
    return HostShare{true, {system, cpu, memory, std::nullopt}, {false, true, true, false}};
  };
  const std::array whole{host(300, 100, 10), HostShare{}, host(500, 200, 30)};
  EXPECT_EQ(combine_hosts(whole, kCpu).watts_per_host[kCpu], 150);
  EXPECT_EQ(combine_hosts(whole, kCpu).total_watts, 800);
  const std::array parts{host(300, 100, 10), host({}, 200, 30)};
  EXPECT_EQ(combine_hosts(parts, kCpu).watts_per_host[kSystem], std::nullopt);
  EXPECT_EQ(combine_hosts(parts, kCpu).total_watts, 340);
  EXPECT_EQ(combine_hosts(parts, kGpu).total_watts, std::nullopt);
  EXPECT_EQ(combine_hosts(std::array{host({}, 100, {})}, kCpu).total_watts, std::nullopt);
}

}  // namespace
}  // namespace nbodymark::test
