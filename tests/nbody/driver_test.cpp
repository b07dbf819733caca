#include <fmt/format.h>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using Driver = OnRanks;
NBODYMARK_ON_USUAL_RANKS(Driver);

TEST_P(Driver, EveryKernelAndExchangeIsVerified) {
  const Outcome outcome =
      run(GetParam(),
          "nbodymark --backend cpu,mpi -N 2,301 --kernel symmetric,direct,exact "
          "--exchange ring,allgather --threads 1 --steps 1 --warmup 0 --trials 1");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(where(rows(), "backend", "CPU/OpenMP").size(), 2U * 3);
  EXPECT_EQ(where(rows(), "backend", "MPI").size(), 2U * 5);
  EXPECT_EQ(distinct(where(rows(), "backend", "MPI"), "mpi_ranks"),
            Texts{std::to_string(GetParam())});
  EXPECT_EQ(distinct(rows(), "status"), Texts{"ok"});
  EXPECT_THAT(outcome.out,
              HasSubstr("Checksums across backends, threads and ranks: agree (14 compared)"));
  for (const Row& row : rows()) EXPECT_LT(row.number("force_error"), 2e-15);
  EXPECT_EQ(distinct(where(where(rows(), "kernel", "exact"), "N", "301"), "state_hash").size(), 1U);
}

TEST_P(Driver, TheChecksumIsThatOfTheFirstStepHoweverManyFollow) {
  for (const char* integrator : {"rk4", "leapfrog"}) {
    std::filesystem::remove(path("results.csv"));
    for (const char* steps : {"--steps 1 --warmup 0", "--steps 3"}) {
      ASSERT_TRUE(exits(
          run(GetParam(),
              fmt::format("nbodymark --backend mpi -N 99 --threads 1 --trials 1 --integrator {} {}",
                          integrator, steps)),
          0));
    }
    EXPECT_EQ(distinct(rows(), "checksum").size(), 1U) << integrator;
  }
}

TEST_P(Driver, ThreadsInsideRanksRepeatTheirBits) {
  const Outcome outcome = run(GetParam(),
                              "nbodymark --backend mpi -N 1500 --precision fp32 --threads 3 "
                              "--integrator leapfrog --steps 2 --warmup 0 --trials 2");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, HasSubstr("State hashes across trials: agree (1 compared)"));
  EXPECT_EQ(distinct(rows(), "cpu_threads"), Texts{"3"});
}

using Launch = Scratch;

TEST_F(Launch, OneLaunchIsAScalingStudy) {
  ASSERT_TRUE(exits(run(6,
                        "nbodymark --backend mpi --ranks 1,4,6 --threads 1 -N 203 --steps 1 "
                        "--warmup 0 --trials 1"),
                    0));
  EXPECT_EQ(distinct(rows(), "mpi_ranks"), (Texts{"1", "4", "6"}));
}

TEST_F(Launch, TheExactKernelHasOneHashOnEveryIsa) {
  const std::string list = run(0, "nbodymark --list").out;
  const std::size_t begin = list.find("isa: ") + 5;
  const std::string isas = list.substr(begin, list.find('\n', begin) - begin);
  ASSERT_TRUE(exits(
      run(0, fmt::format("nbodymark --backend cpu --kernel exact -N 100 --precision fp64,fp32 "
                         "--threads 1,2 --steps 2 --trials 1 --isa '{}'",
                         isas)),
      0));
  EXPECT_EQ(distinct(rows(), "isa").size(), count_of(isas, ",") + 1);
  EXPECT_EQ(distinct(rows(), "state_hash").size(), 2U);
}

TEST_F(Launch, ForceErrorsAt8192AreNearRounding) {
  ASSERT_TRUE(
      exits(run(2,
                "nbodymark --backend cpu,mpi -N 8K --precision fp64,fp32 --kernel symmetric,direct "
                "--threads 1 --integrator leapfrog --steps 1 --warmup 0 --trials 1"),
            0));
  ASSERT_EQ(rows().size(), 8U);
  for (const Row& row : rows()) {
    EXPECT_LE(row.number("force_error"), row["precision"] == "fp64" ? 5e-15 : 2e-6);
    EXPECT_GT(row.number("force_error"), 0);
  }
}

TEST_F(Launch, ColumnsMeanWhatTheManualSays) {
  ASSERT_TRUE(exits(run(0, "nbodymark --backend cpu -N 50:100 --seconds 0.01 --trials 2"), 0));
  ASSERT_TRUE(exits(run(0, "nbodymark --backend cpu -N 100 --steps 7 --warmup 0 --trials 1"), 0));
  EXPECT_THAT(read("results.csv"),
              testing::StartsWith("backend,N,trial,steps,warmup_steps,seconds,seconds_per_step,"
                                  "interactions_per_second,checksum,"
                                  "cpu_threads,mpi_ranks,precision,kernel,integrator,exchange,dt,"
                                  "softening,gravity,input,isa,"
                                  "device,host,hosts,gpus,cpu_ghz,peak_fraction,force_error,energy_"
                                  "drift,state_hash,comm_seconds,"
                                  "slowest_host,power_sys,power_cpu,power_mem,power_gpu,energy_"
                                  "joules,status,label,run_id,copy,variant,cores,wait_seconds,peak_"
                                  "gflops,setup_id,run_rows\n"));
  ASSERT_EQ(rows().size(), 5U);
  for (const Row& row : rows()) {
    const double bodies = row.number("N");
    EXPECT_EQ(row.number("seconds_per_step"), row.number("seconds") / row.number("steps"));
    EXPECT_EQ(row.number("interactions_per_second"),
              4 * bodies * (bodies - 1) / row.number("seconds_per_step"));
    EXPECT_THAT(read("results.runs.jsonl"), HasSubstr("\"run_id\":\"" + row["run_id"] + "\""));
  }
  EXPECT_EQ(distinct(where(rows(), "N", "100"), "checksum").size(), 1U);
  EXPECT_EQ(count_of(read("results.runs.jsonl"), "\n"), 2U);
}

TEST_F(Launch, CpuGetsTheThreadsOfAllItsHostsRanks) {
  environment = "OMP_NUM_THREADS=3";
  ASSERT_TRUE(exits(run(2, "nbodymark --backend cpu,mpi -N 64 --steps 1 --trials 1"), 0));
  EXPECT_EQ(rows().at(0)["cpu_threads"], "6");
  EXPECT_EQ(rows().at(1)["cpu_threads"], "3");
}

TEST_F(Launch, OversubscriptionIsWarnedOf) {
  const int cpus = std::stoi(shell("nproc --all").out);
  EXPECT_TRUE(exits(
      run(0,
          fmt::format("nbodymark --backend cpu -N 8 --steps 1 --trials 1 --threads {}", cpus + 1)),
      0, "oversubscribed"));
}

TEST_F(Launch, AnotherMpisLauncherIsAnError) {
  for (const char* name : {"mpiexec.openmpi", "mpiexec.mpich"}) {
    if (shell(fmt::format("command -v {}", name)).exit_code != 0)
      GTEST_SKIP() << name << " is absent";
  }
  const bool open_mpi = run(0, "nbodymark --list").out.find("Open MPI") != std::string::npos;
  const Outcome outcome = shell((open_mpi ? "mpiexec.mpich -n 2 " : "mpiexec.openmpi -n 2 ") +
                                command_line(0, "nbodymark -N 8"));
  EXPECT_TRUE(exits(outcome, 2, "each sees one rank"));
  EXPECT_FALSE(exists("results.csv"));
}

TEST_F(Launch, BadUsageChangesNothing) {
  for (const char* arguments :
       {"--bogus", "stray", "-N 1", "-N 9:3", "-N 4,,8", "--precision fp16", "--backend tpu",
        "--isa Z80", "--ranks 2", "--threads 0", "--trials -1", "--dt nan", "--softening -1",
        "--steps 1 --seconds 1", "--columns m", "--output ''", "--dt 1e30"}) {
    EXPECT_TRUE(exits(run(0, fmt::format("nbodymark {}", arguments)), 2, "error: ")) << arguments;
  }
  EXPECT_TRUE(exits(run(0, "nbodymark -N 1000G"), 2, "TiB of memory"));
  EXPECT_FALSE(exists("results.csv"));
}

TEST_F(Launch, AnErrorThatAllRanksShareIsPrintedOnce) {
  const Outcome outcome = run(3, "nbodymark --kernel fast");
  EXPECT_TRUE(exits(outcome, 2, "is not one of auto, symmetric, direct, exact"));
  EXPECT_EQ(count_of(outcome.err, "nbodymark: error"), 1U);
  EXPECT_EQ(count_of(run(2, "nbodymark --help").out, "Examples:"), 1U);
}

TEST_F(Launch, ABackendThatCannotRunIsSkippedUnlessNamed) {
  environment = "CUDA_VISIBLE_DEVICES=";
  EXPECT_TRUE(exits(run(0, "nbodymark --backend cpu,cuda"), 1, "backend cuda cannot run: "));
  EXPECT_TRUE(exits(run(0, "nbodymark -N 8 --steps 1 --trials 1"), 0, "skipping cuda: "));
  EXPECT_EQ(distinct(rows(), "backend"), (Texts{"CPU/OpenMP", "MPI"}));
}

}  // namespace
}  // namespace nbodymark::test
