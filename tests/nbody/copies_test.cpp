#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class Copies : public Scratch {
 protected:
  Outcome on_each_rank(int ranks, const std::string& fault, const std::string& more = "") {
    environment = "FAULT=" + fault;
    return run(
        ranks,
        "faulty-nbodymark --each rank --backend cpu -N 300 --steps 1 --warmup 0 --trials 2 " +
            more);
  }
  static testing::AssertionResult is_right(const Outcome& outcome) {
    return exits_as_it_found(outcome, "SLOW: ");
  }
  [[nodiscard]] std::string slot(int rank) const {
    return rows().at(0)["host"] + ':' + std::to_string(rank);
  }
};

TEST_F(Copies, EachRankHasItsRowsAndAllEndAlike) {
  const Outcome outcome = on_each_rank(3, "none");
  ASSERT_TRUE(is_right(outcome));
  EXPECT_EQ(rows().size(), 6U);
  EXPECT_EQ(distinct(rows(), "copy"), (Texts{slot(0), slot(1), slot(2)}));
  EXPECT_EQ(distinct(rows(), "state_hash").size(), 1U);
  EXPECT_THAT(outcome.out, HasSubstr("State hashes across copies: agree (4 compared)"));

  ASSERT_TRUE(exits(shell("sed -i 3d results.csv"), 0));
  const Outcome resumed = on_each_rank(3, "none", "--resume");
  ASSERT_TRUE(is_right(resumed));
  EXPECT_THAT(resumed.out, HasSubstr("Speed not compared: " + slot(1)));
  EXPECT_THAT(resumed.out, Not(HasSubstr("No copy is slower")));
  EXPECT_EQ(rows().size(), 6U);
  EXPECT_EQ(where(rows(), "copy", slot(1)).size(), 2U);
}

TEST_F(Copies, TheRunRecordPlansTheRowsThatTheFileLacks) {
  const auto planned = [&] {
    return shell("grep -o 'planned_rows.:[0-9]*' *.jsonl | cut -d: -f2 | xargs").out;
  };
  ASSERT_TRUE(is_right(on_each_rank(3, "none", "--precision fp64,fp32")));
  ASSERT_TRUE(exits(shell("sed -i 3d results.csv"), 0));
  ASSERT_TRUE(
      is_right(on_each_rank(3, "none", "--resume --trials 3")));  // 1 gap, and 3 third trials
  ASSERT_TRUE(is_right(on_each_rank(3, "none", "--resume --trials 1")));
  EXPECT_EQ(rows().size(), 15U);
  environment = "CUDA_VISIBLE_DEVICES=";  // so that the GPU backends are skipped
  ASSERT_TRUE(exits(run(2, "nbodymark -N 8 --steps 1 --trials 1"), 0));
  EXPECT_EQ(planned(), "12 4 0 2\n");
}

TEST_F(Copies, OneWhoseHashDiffersIsNamed) {
  const Outcome outcome = on_each_rank(3, "flipped-bit-always");
  EXPECT_TRUE(exits(outcome, 3, "The copies vote 2 to 1"));
  EXPECT_THAT(outcome.out, HasSubstr("WRONG: " + slot(2)));
  EXPECT_EQ(distinct(where(rows(), "status", "wrong"), "copy"), Texts{slot(2)});
}

TEST_F(Copies, OfTwoThatDifferNeitherIsTrusted) {
  EXPECT_TRUE(exits(on_each_rank(2, "flipped-bit-always"), 3, "add a copy"));
  EXPECT_EQ(distinct(rows(), "status"), Texts{"wrong"});
}

TEST_F(Copies, OfTwoOnlyTheOneTrialThatDiffersFromAllOthersIsWrong) {
  for (const char* fault : {"flipped-bit", "flipped-bit-first"}) {
    ASSERT_TRUE(exits(shell("rm -f results.*"), 0));
    EXPECT_TRUE(exits(on_each_rank(2, fault), 3, "The copies vote 2 to 1"));
    const Rows wrong = where(rows(), "status", "wrong");
    ASSERT_EQ(wrong.size(), 1U) << fault;
    EXPECT_EQ(wrong[0]["copy"], slot(1));
  }
}

TEST_F(Copies, OneThatSleepsIsNamed) {
  const Outcome outcome = on_each_rank(2, "slow");
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out, HasSubstr("SLOW: " + slot(1)));
}

TEST_F(Copies, OneThatHangsIsNamed) {
  const Outcome outcome = on_each_rank(3, "hang", "--timeout 1");
  EXPECT_NE(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("timed out .*: rank 2 on [^ ]* is stuck"));
}

TEST_F(Copies, AHostsRanksFormOne) {
  ASSERT_TRUE(exits(run(2, "nbodymark --each host --backend mpi -N 64 --steps 1 --trials 1"), 0));
  ASSERT_EQ(rows().size(), 1U);
  EXPECT_EQ(rows()[0]["mpi_ranks"], "2");
  EXPECT_EQ(rows()[0]["copy"], rows()[0]["host"]);
  EXPECT_TRUE(exits(run(2, "nbodymark --each rank --backend mpi"), 2, "--each rank"));
}

}  // namespace
}  // namespace nbodymark::test
