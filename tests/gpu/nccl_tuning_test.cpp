// --tune for NCCL, and its plugin, which the stand-in loads and asks as NCCL does.

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::EndsWith;

class NcclTuning : public Scratch {
 protected:
  [[nodiscard]] Outcome tune() const {
    return run(0, "stand-in-sweep --tune t.conf -g 2 Allreduce -msgsize 64 -n 1 -w 0 --trials 3");
  }
  /// The stand-in's trace of a sweep, after the shell command `prepare`.
  [[nodiscard]] Outcome traced(const std::string& prepare, const std::string& flags) {
    environment = "STAND_IN_TRACE=1";
    return shell(prepare + "; " + command_line(0, "stand-in-sweep -n 1 -w 0 " + flags));
  }
  const std::string load_plugin = "export NCCL_TUNER_CONFIG_FILE=t.conf NCCL_TUNER_PLUGIN='" +
                                  (build_folder() / "lib/libnccl-tuner-nbodymark.so").string() +
                                  "'";
};

TEST_F(NcclTuning, TheExportLineChangesOnlyTheCallsThatHaveARule) {
  environment = "STAND_IN_NCCL_FAST=Tree/ll NCCL_MIN_NCHANNELS=8 NCCL_API_TOKEN=secret";
  const Outcome outcome = tune();
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(read("t.conf"), HasSubstr("ranks\nallreduce,64,64,tree,ll,0,-1,2\n"));
  EXPECT_THAT(outcome.out, HasSubstr("nvls_tree/simple: refused by the library on 2 ranks"));
  const std::string line = lines_of(outcome.out).at(1);
  EXPECT_THAT(line, HasSubstr(" NCCL_MIN_NCHANNELS=8 "));
  EXPECT_THAT(line + read("t.conf"), Not(HasSubstr("secret")));

  // The stand-in aborts if the plugin sets the number of channels.
  EXPECT_TRUE(exits(traced(line, "Allreduce -g 2 -b 64 -e 64"), 0, "call by Tree/ll"));
  for (const char* other : {"Allreduce -g 2 -b 60 -e 68 -i 8", "Allreduce -g 3 -b 64 -e 64",
                            "Bcast -g 2 -b 64 -e 64"}) {
    const Outcome untouched = traced(line, other);
    EXPECT_TRUE(exits(untouched, 0, "call by Ring/simple"));
    EXPECT_THAT(untouched.err, Not(HasSubstr("Tree")));
  }
}

TEST_F(NcclTuning, APairThatOnlyAVariableCanForceGetsNoRule) {
  environment = "STAND_IN_NCCL_FAST=Tree/ll128";
  Outcome outcome = tune();
  // Noise alone wins the last test a few times in a hundred.
  for (int tries = 1; tries < 3 && read("t.conf").find("ll128") != std::string::npos; ++tries)
    outcome = tune();
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, HasSubstr("tree/ll128: dropped where it gained nothing"));
  EXPECT_THAT(read("t.conf"), Not(HasSubstr("ll128")));
}

TEST_F(NcclTuning, TheRowsOfVersion010AreKept) {
  write("t.conf",
        "# For NCCL's example tuner plugin, by nbodymark.\n"
        "# collective,min bytes,max bytes,algorithm,protocol,channels,nodes,ranks\n"
        "reducescatter,2048,8192,ring,ll,-1,1,2\n");
  EXPECT_TRUE(
      exits(traced(load_plugin, "Reduce_scatter -g 2 -b 8K -e 8K"), 0, "call by Ring/ll\n"));
  environment = "";
  ASSERT_TRUE(exits(tune(), 0));
  EXPECT_THAT(read("t.conf"), EndsWith("\nreducescatter,2048,8192,ring,ll,0,-1,2\n"));
}

TEST_F(NcclTuning, ARankThatCannotReadTheFileFailsInsteadOfDisagreeing) {
  const std::string flags = "Allreduce -g 1 -b 8 -e 8";
  EXPECT_TRUE(exits(traced(load_plugin, flags), 1, "this host cannot read it"));
  write("t.conf", "allreduce,8,8,rign,ll,0,-1,1\n");
  EXPECT_TRUE(exits(traced(load_plugin, flags), 1, "not a rule: allreduce,8,8,rign"));
}

TEST_F(NcclTuning, ASitesTunerIsNotReplacedUnasked) {
  environment = "NCCL_TUNER_PLUGIN=site";
  EXPECT_TRUE(exits(tune(), 2, "would replace site"));
  environment =
      "NCCL_NET_PLUGIN='" + (build_folder() / "lib/libnccl-tuner-nbodymark.so").string() + "'";
  EXPECT_TRUE(exits(tune(), 2, "would replace the tuner in"));
}

}  // namespace
}  // namespace nbodymark::test
