#include <fmt/format.h>
#include <unistd.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class Power : public Scratch {
 protected:
  /// The calibration may fall short on a busy machine, so the trial grows until the sensors have
  /// enough.
  [[nodiscard]] Outcome run_past_nvmls_window() const {
    for (int seconds = 3;; seconds *= 2) {
      Outcome outcome = run(
          2, fmt::format(
                 "nbodymark --backend mpi --threads 1 -N 1K --trials 1 --sysfs sys --seconds {}",
                 seconds));
      if (outcome.exit_code != 0 || seconds > 25 || rows().back().number("seconds") >= 2.1)
        return outcome;
    }
  }
};

TEST_F(Power, ATrialsColumnsComeFromOneReaderOnItsHost) {
  write("sys/class/hwmon/hwmon0/name", "power_meter\n");
  write("sys/class/hwmon/hwmon0/power1_average", "400000000\n");
  write("sys/class/hwmon/hwmon0/power1_average_interval", "1\n");
  for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu) {
    write(fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu), "2600000\n");
  }
  environment = fmt::format("LD_LIBRARY_PATH='{}':$LD_LIBRARY_PATH",
                            (build_folder() / "tests/nvml").string());
  ASSERT_TRUE(exits(run_past_nvmls_window(), 0));
  const Row row = rows().back();
  EXPECT_NEAR(row.number("power_sys"), 400, 1e-6);
  EXPECT_NEAR(row.number("power_gpu"), 250, 10);
  EXPECT_NEAR(row.number("energy_joules"), 400 * row.number("seconds"), 1e-6);
  EXPECT_EQ(row["power_cpu"], "");
  EXPECT_EQ(row["cpu_ghz"], "2.6");

  const Row summary =
      parse_csv(
          run(0, "nbodymark-report summary results.csv --csv --where run_id=" + row["run_id"]).out)
          .at(0);
  EXPECT_NEAR(
      summary.number("interactions_per_joule") * 400 / row.number("interactions_per_second"), 1,
      1e-9);
  EXPECT_EQ(summary["energy_of"], "system");
}

TEST_F(Power, GpusThatOnlyOtherRanksSeeAreAdded) {
  write("sys/empty", "");
  environment = fmt::format("FAKE_NVML_OWN_GPU=1 LD_LIBRARY_PATH='{}':$LD_LIBRARY_PATH",
                            (build_folder() / "tests/nvml").string());
  ASSERT_TRUE(exits(run_past_nvmls_window(), 0));
  EXPECT_NEAR(rows().back().number("power_gpu"), 100 + 150, 10);
}

TEST_F(Power, WhatCannotBeMeasuredIsEmptyAndExplained) {
  write("sys/cray/pm_counters/energy", "5 J\n");
  const Outcome outcome = run(0, "nbodymark --backend cpu -N 8 --steps 1 --trials 2 --sysfs sys");
  EXPECT_TRUE(exits(outcome, 0, "Cray pm_counters: the sensor needs trials of over 10 s"));
  EXPECT_EQ(count_of(outcome.err, "power_sys is left empty"), 1U);
  for (const char* column : {"power_sys", "power_cpu", "power_mem", "energy_joules", "cpu_ghz"})
    EXPECT_EQ(distinct(rows(), column), Texts{""});
  EXPECT_THAT(
      run(0, "nbodymark --list --sysfs sys").out,
      testing::ContainsRegex("power_sys +yes +Cray.*power_cpu +no +RAPL package: not present"));
}

/// In nvml.h, 4 is NVML_ERROR_NO_PERMISSION and 15 is NVML_ERROR_GPU_IS_LOST.
TEST_F(Power, AnotherJobsGpuIsLeftOutAndOtherErrorsAreNamed) {
  const auto list = [&](int error) {
    environment = fmt::format("FAKE_NVML_ERROR={} LD_LIBRARY_PATH='{}':$LD_LIBRARY_PATH", error,
                              (build_folder() / "tests/nvml").string());
    return run(0, "nbodymark --list").out;
  };
  EXPECT_THAT(list(4), testing::ContainsRegex("power_gpu +yes +NVML .*without 1 GPU.*, 1 sensor"));
  EXPECT_THAT(list(15), testing::ContainsRegex("power_gpu +no +NVML: GPU 0: .*GPU is lost"));
}

}  // namespace
}  // namespace nbodymark::test
