#include <cmath>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using UsersBodies = Scratch;

TEST_F(UsersBodies, BulkMotionDoesNotHideAnErrorInTheEnergy) {
  // Two unit masses that fall onto each other by t = 0.8, while both fly past at speed 1000.
  write("b.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,1000\n1,1,0,0,0,0.01,1000\n");
  EXPECT_TRUE(
      exits(run(0, "nbodymark --backend cpu --input b.csv --dt 0.01 --steps 100 --trials 1"), 3,
            "energy"));
}

TEST_F(UsersBodies, ALightBodyThatPassesTheCentreWithinAStepIsWrong) {
  write("b.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1e-3,5,0,0,0,0.447,0\n0,1,0,0,-0.5,0.01,0\n");
  const std::string command = "nbodymark --backend cpu --input b.csv --dt 0.01 --trials 1 --steps ";
  EXPECT_TRUE(exits(run(0, command + "10"), 0));
  EXPECT_TRUE(exits(run(0, command + "300"), 3, "body 3"));
}

TEST_F(UsersBodies, UnitsInACommentAreNeverIgnored) {
  const std::string bodies = "1,0,0,0,0,0,0\n3e-6,1,0,0,0,29.78,0\n";
  const std::string command = "nbodymark --backend cpu --input b.csv --steps 1 --trials 1";
  write("b.csv", "# lengths in AU, speeds in km/s\nm,x,y,z,vx,vy,vz\n" + bodies);
  EXPECT_TRUE(exits(run(0, command), 2, "--gravity"));
  write("b.csv", "m,x,y,z,vx,vy,vz\n# Msun,AU,AU,AU,km/s,km/s,km/s\n" + bodies);
  ASSERT_TRUE(exits(run(0, command), 0));
  // The Sun's GM is 1.32712e11 km^3/s^2, and an AU is 1.495978707e8 km.
  EXPECT_NEAR(rows().at(0).number("gravity") * std::pow(1.495978707e8, 3), 1.32712e11, 1e7);
}

TEST_F(UsersBodies, ATypedBodyFileIsNotReplacedByASavedState) {
  const std::string typed = "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0.001,1,0,0,0,1,0\n";
  write("mine.csv", typed);
  EXPECT_TRUE(
      exits(run(0, "nbodymark --backend cpu -N 8 --steps 1 --trials 1 --save-state mine.csv"), 2,
            "overwrite"));
  EXPECT_EQ(read("mine.csv"), typed);
}

}  // namespace
}  // namespace nbodymark::test
