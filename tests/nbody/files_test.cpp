#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class UsersFiles : public Scratch {
 protected:
  [[nodiscard]] Outcome quick(const std::string& arguments, int ranks = 0) const {
    return run(ranks,
               "nbodymark --backend mpi --threads 1 --steps 1 --warmup 0 --trials 1 " + arguments);
  }
};

TEST_F(UsersFiles, ARunContinuesFromItsSavedStateBitForBit) {
  for (const std::string precision : {"fp64", "fp32"}) {
    const std::string exact = "--kernel exact --precision " + precision;
    ASSERT_TRUE(exits(quick(exact + " -N 50 --steps 4 --save-state whole.csv"), 0));
    ASSERT_TRUE(exits(quick(exact + " -N 50 --steps 2 --save-state half.csv", 3), 0));
    ASSERT_TRUE(exits(
        quick(exact + " --input half.csv --softening 0.01 --steps 2 --save-state halves.csv", 2),
        0));
    EXPECT_EQ(rows("whole.csv").size(), 50U);
    EXPECT_EQ(read("halves.csv"), read("whole.csv"));
  }
}

TEST_F(UsersFiles, ABadBodyStopsEveryRankBeforeAnythingIsWritten) {
  write("bodies.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 0 0\n1 0 0 0 1 0 0\n");
  const Outcome outcome = quick("--input bodies.txt --softening 0", 3);
  EXPECT_TRUE(
      exits(outcome, 2, "bodies.txt:3: this body is at the same place as the one on line 1"));
  EXPECT_EQ(count_of(outcome.err, "nbodymark: error"), 1U);
  EXPECT_FALSE(exists("results.csv"));
}

TEST_F(UsersFiles, AForeignFileIsLeftAsItIs) {
  write("results.csv", "name,salary\n");
  EXPECT_TRUE(exits(quick("-N 8", 2), 2, "not this program's header"));
  EXPECT_EQ(read("results.csv"), "name,salary\n");
  EXPECT_FALSE(exists("results.runs.jsonl"));
  EXPECT_TRUE(
      exits(quick("-N 8 --output other.csv --save-state results.csv"), 2, "not a saved state"));
}

TEST_F(UsersFiles, AFileWithoutSomeColumnsGainsThem) {
  ASSERT_TRUE(exits(quick("-N 8 --output new.csv"), 0));
  ASSERT_TRUE(exits(shell("cut -d, -f1-24,27-39 new.csv >results.csv"), 0));
  EXPECT_TRUE(exits(quick("-N 8,16 --resume"), 0, "has gained cpu_ghz, peak_fraction, copy"));
  EXPECT_EQ(rows().at(0)["peak_fraction"], "");
  EXPECT_GT(rows().back().number("peak_fraction"), 0);
  EXPECT_EQ(rows().size(), 2 * rows("new.csv").size());
  EXPECT_EQ(distinct(rows(), "status"), Texts{"ok"});
  // Without a status, a wrong row would look right.
  ASSERT_TRUE(exits(shell("cut -d, -f1-11 new.csv >results.csv"), 0));
  EXPECT_TRUE(exits(quick("-N 8"), 2, "not this program's header"));
}

TEST_F(UsersFiles, OwnBodiesAreNotTakenForASavedState) {
  for (const char* text : {"mass,x,y,z,vx,vy,vz,name\n1,0,0,0,0,0,0,a\n", "\nmy notes\n",
                           "mass,x,y,z,vx,vy,vz\n1.0,0,0,0,0,0,0\n"}) {
    write("mine.csv", text);
    EXPECT_TRUE(exits(quick("-N 8 --save-state mine.csv"), 2, "not a saved state")) << text;
    EXPECT_EQ(read("mine.csv"), text);
  }
  write("mine.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n");
  EXPECT_TRUE(exits(quick("--input mine.csv --save-state mine.csv"), 2, "not a saved state"));
}

TEST_F(UsersFiles, OurHeaderIsKnownAfterASpreadsheetSavedIt) {
  ASSERT_TRUE(exits(quick("-N 8 --output new.csv"), 0));
  ASSERT_TRUE(exits(shell(R"(sed '1s/[^,]*/"&"/g; s/$/\r/' new.csv >quoted.csv)"), 0));
  write("results.csv", "\xEF\xBB\xBF" + read("quoted.csv"));
  EXPECT_TRUE(exits(quick("-N 8"), 0));
  ASSERT_TRUE(exits(shell("tr , ';' <new.csv >results.csv"), 0));
  EXPECT_TRUE(exits(quick("-N 8"), 2, "another delimiter"));
}

TEST_F(UsersFiles, UnwritableOutputsAreFoundBeforeMeasuring) {
  EXPECT_TRUE(exits(quick("-N 8 --output absent/r.csv"), 2, "cannot write absent/r.csv"));
  EXPECT_TRUE(exits(quick("-N 8 --save-state absent/s.csv"), 2, "cannot write absent/s.csv"));
  EXPECT_TRUE(exits(quick("-N 8 --save-state ./results.csv"), 2, "would overwrite"));
  EXPECT_FALSE(exists("results.csv"));
}

TEST_F(UsersFiles, AFullDiskIsAFailure) {
  EXPECT_TRUE(exits(quick("-N 8 --output /dev/full"), 1, "No space left"));
}

TEST_F(UsersFiles, LabelsStayText) {
  for (const char* label : {"--label -O3", "--label '=A1,\"b\"\nc'", "--label= --seed 2"}) {
    ASSERT_TRUE(exits(quick(std::string("-N 8 ") + label), 0));
  }
  EXPECT_EQ(distinct(rows(), "label"), (Texts{"'-O3", "'=A1,\"b\"\nc", ""}));
}

}  // namespace
}  // namespace nbodymark::test
