// The choice of a variant. Each planted one has the fault of its name, on the last rank only.

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class Variants : public Scratch {
 protected:
  Outcome offer(const std::string& names, int ranks, const std::string& more) {
    environment = "VARIANTS=" + names;
    return run(ranks,
               "faulty-nbodymark --kernel direct --threads 1 -N 200 --integrator leapfrog "
               "--steps 1 --warmup 0 --trials 1 " +
                   more);
  }
};

TEST_F(Variants, OneSlowCopyDecidesForAll) {
  ASSERT_TRUE(exits_as_it_found(offer("slow,sound", 2, "--backend cpu --each rank"), "SLOW: "));
  EXPECT_EQ(rows().size(), 2U);
  EXPECT_EQ(distinct(rows(), "variant"), Texts{"sound"});
}

TEST_F(Variants, OneSlowRankDecidesForAllAndEveryTimeIsKept) {
  ASSERT_TRUE(exits(offer("slow,sound", 3, "--backend mpi --exchange allgather"), 0));
  EXPECT_EQ(distinct(rows(), "variant"), Texts{"sound"});
  EXPECT_THAT(read("results.runs.jsonl"),
              testing::ContainsRegex(
                  R"("variant_times":\{"MPI N=200 [^"]*":\{"slow":\[([^,]+,){4}[^,]+\],"sound")"));
}

TEST_F(Variants, WrongForcesOfACandidateFailTheRun) {
  EXPECT_TRUE(exits(offer("sound,dropped-tail", 2, "--backend mpi"), 3,
                    "variant dropped-tail gives wrong forces on rank 1"));
  EXPECT_FALSE(exists("results.csv"));
}

TEST_F(Variants, ALargeFileInSiUnitsIsTimedOnASphereInItsOwn) {
  ASSERT_TRUE(
      exits(shell("seq 4100 | awk 'BEGIN {print \"m x y z vx vy vz\"} "
                  "{print 2e30, $1 * 1e17, $1 % 7 * 1e19, $1 % 11 * 1e19, 0, 0, 0}' >stars"),
            0));
  environment = "VARIANTS=one,other";
  EXPECT_TRUE(exits(run(0,
                        "faulty-nbodymark --backend cpu --kernel direct --threads 1 --input stars "
                        "--precision fp32 --gravity 6.674e-11 --softening 1e17 --dt 1e9 "
                        "--integrator leapfrog --steps 1 --warmup 0 --trials 1"),
                    0));
}

TEST_F(Variants, ResumeKeepsTheEarlierOneUnlessAnotherIsPinned) {
  ASSERT_TRUE(exits(offer("slow,sound", 0, "--backend cpu --variant model"), 0));
  ASSERT_TRUE(exits(offer("slow,sound", 0, "--backend cpu --resume --trials 2"), 0));
  EXPECT_EQ(rows().size(), 2U);
  EXPECT_EQ(distinct(rows(), "variant"), Texts{"slow"});

  ASSERT_TRUE(exits(offer("slow,sound", 0, "--backend cpu --resume --variant Sound"), 0));
  EXPECT_EQ(where(rows(), "variant", "sound").size(), 1U);
}

TEST_F(Variants, APinGoesToTheCasesThatKnowIt) {
  const std::string names = "r1-a,r1-b,r2-a,r2-b";
  ASSERT_TRUE(exits(offer(names, 0, "--backend cpu --kernel exact --variant r2-a"), 0));
  EXPECT_EQ(where(rows(), "kernel", "direct").at(0)["variant"], "r2-a");
  EXPECT_EQ(where(rows(), "kernel", "exact").at(0)["variant"], "");
  EXPECT_TRUE(exits(offer(names, 0, "--backend cpu --variant r3-a"), 2,
                    "name model or one of {r1,r2}-{a,b}"));
  EXPECT_THAT(offer(names, 0, "--list").out, HasSubstr("variants of cpu, mpi: {r1,r2}-{a,b}\n"));
}

}  // namespace
}  // namespace nbodymark::test
