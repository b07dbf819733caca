#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class LibraryFaults : public Scratch {
 protected:
  Outcome run_with(const std::string& fault, const std::string& command) {
    environment = fmt::format("LD_PRELOAD='{}' FAULT={}",
                              (build_folder() / "tests/libsubtle_faults.so").string(), fault);
    std::filesystem::remove(path("r.csv"));
    return run(2, command + " --output r.csv");
  }
};

constexpr const char* kAllreduce = "nbodymark-allreduce --format nccl -b 1K -e 1K ";

TEST_F(LibraryFaults, AComparisonWithTheWrongSignIsFound) {
  for (const char* flags : {"-d uint8 -o min", "-d uint64 -o max", "-d float -o max"})
    EXPECT_TRUE(exits(run_with("sign", std::string(kAllreduce) + flags), 3, "wrong data")) << flags;
  // MPICH 4.0 compares unsigned values as signed ones, which undoes this fault.
  if (read("r.runs.jsonl").find("MPICH Version: 4.0") != std::string::npos) return;
  EXPECT_TRUE(
      exits(run_with("sign", std::string(kAllreduce) + "-d int32 -o min"), 3, "wrong data"));
}

TEST_F(LibraryFaults, ALostHighWordIsFound) {
  EXPECT_TRUE(exits(run_with("low-word", std::string(kAllreduce) + "-d uint64"), 3, "wrong data"));
}

TEST_F(LibraryFaults, LostFractionsAreFound) {
  EXPECT_TRUE(
      exits(run_with("whole-numbers", std::string(kAllreduce) + "-d float"), 3, "wrong data"));
}

TEST_F(LibraryFaults, ABarrierThatDoesNotWaitIsFound) {
  EXPECT_TRUE(exits(run_with("no-barrier", "nbodymark-sweep Barrier -iter 10"), 3));
  EXPECT_EQ(distinct(rows("r.csv"), "status"), Texts{"wrong"});
}

TEST_F(LibraryFaults, OsusValidationFindsOneEmptyMessageInATimedWindow) {
  EXPECT_TRUE(exits(
      run_with("one-empty-message", "nbodymark-sweep --format osu bw -c -m 4096:4096 -i 20 -x 1"),
      3));
}

TEST_F(LibraryFaults, WritesOutsideTheReceiveBufferAreFound) {
  for (const char* fault : {"overrun", "underrun"}) {
    EXPECT_TRUE(exits(run_with(fault, std::string(kAllreduce) + "-b 256 -f 4"), 3, "wrong data"))
        << fault;
    EXPECT_EQ(distinct(rows("r.csv"), "status"), Texts{"wrong"});
  }
}

TEST_F(LibraryFaults, AChangedSendBufferIsFound) {
  // The maximum of maxima is right again, so only the send buffer shows this.
  EXPECT_TRUE(
      exits(run_with("spoils-input", "nbodymark-allreduce -msgsize 1024 -o max"), 3, "wrong data"));
}

TEST_F(LibraryFaults, ARepeatedResultIsFound) {
  EXPECT_TRUE(exits(run_with("repeats", "nbodymark-allreduce -msgsize 1024"), 3, "wrong data"));
}

TEST_F(LibraryFaults, OneLostMessageOfAWindowIsFound) {
  // A window of the second size is checked in several rounds.
  for (const char* command : {"--format osu bw -m 8:8", "--format osu bibw -m 2M:2M -i 1 -x 0",
                              "Uniband -msgsize 1024 -iter 2"}) {
    const std::string sweep = std::string("nbodymark-sweep ") + command;
    EXPECT_TRUE(exits(run_with("loses-one", sweep), 3, "wrong data")) << command;
    EXPECT_TRUE(exits(run_with("none", sweep), 0)) << command;
  }
}

TEST_F(LibraryFaults, OsusValidationChecksEveryIteration) {
  const std::string command = "nbodymark-sweep --format osu allreduce -m 64:64 -i 100 -x 100 -c";
  const Outcome outcome = run_with("once", command);
  EXPECT_TRUE(exits(outcome, 3, "wrong data"));
  EXPECT_THAT(outcome.out, HasSubstr("Fail"));
  EXPECT_TRUE(exits(run_with("none", command + " -l"), 0));
  EXPECT_EQ(rows("r.csv").at(0)["options"], "check=each");
}

TEST_F(LibraryFaults, AClockThatDisagreesWithTheSystemsGivesNoRow) {
  for (const auto& [fault, command] :
       {std::pair{"slow-clock", "nbodymark --backend cpu -N 64 --steps 1"},
        {"fast-clock", "nbodymark-allreduce -msgsize 8"},
        {"clock-jumps", "nbodymark-allreduce -msgsize 8"}}) {
    EXPECT_TRUE(exits(run_with(fault, command), 1, "MPI_Wtime counted")) << fault;
    EXPECT_TRUE(!exists("r.csv") || read("r.csv").empty()) << fault;
  }
}

}  // namespace
}  // namespace nbodymark::test
