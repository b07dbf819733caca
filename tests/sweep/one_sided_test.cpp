#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class OneSided : public Scratch {
 protected:
  /// The operations that have a row of that status.
  Texts operations_that_are(const std::string& status, const std::string& fault, int ranks,
                            const std::string& command) {
    environment = fmt::format("LD_PRELOAD='{}' FAULT={}",
                              (build_folder() / "tests/libone_sided_faults.so").string(), fault);
    std::filesystem::remove(path("r.csv"));
    EXPECT_TRUE(exits(run(ranks, command + " --output r.csv"), fault == "none" ? 0 : 3))
        << fault << ": " << command;
    return distinct(where(rows("r.csv"), "status", status), "operation");
  }
};

constexpr const char* kRma = "IMB-RMA -msgsize 64 -iter 3 -npmin 3";
constexpr const char* kExt = "IMB-EXT -msgsize 64 -iter 3 -npmin 3";

TEST_F(OneSided, EveryBenchmarkOfImbMovesItsData) {
  // IMB-EXT has 6 benchmarks, and IMB-RMA runs 17 of its 19 by default.
  EXPECT_EQ(operations_that_are("ok", "none", 3, kExt).size(), 6U);
  EXPECT_EQ(
      operations_that_are("ok", "none", 3, std::string(kRma) + " -include Get_local,Get_all_local")
          .size(),
      19U);
}

TEST_F(OneSided, ALostLastElementIsFoundByEveryPutAndGet) {
  EXPECT_EQ(operations_that_are("ok", "short", 3, kRma),
            (Texts{"accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap"}));
  EXPECT_EQ(operations_that_are("ok", "short", 3, kExt), Texts{"accumulate_to_root"});
}

TEST_F(OneSided, AWrongAtomicCallIsFound) {
  const std::string atomics =
      "IMB-RMA -msgsize 64 -iter 3 Accumulate Get_accumulate Fetch_and_op Compare_and_swap";
  EXPECT_EQ(operations_that_are("ok", "replace", 2, atomics), Texts{});
  EXPECT_EQ(operations_that_are("ok", "fetch", 2, atomics), Texts{"accumulate"});
  EXPECT_EQ(operations_that_are("wrong", "keep", 2, atomics), Texts{"compare_and_swap"});
  EXPECT_EQ(operations_that_are("wrong", "replace", 3, kExt), Texts{"accumulate_to_root"});
  for (const char* program : {"acc", "get_acc", "fop", "cas"}) {
    EXPECT_EQ(operations_that_are("ok", "replace", 2,
                                  fmt::format("osu_{}_latency -m 8:8 -i 4 -x 1", program)),
              Texts{});
  }
}

TEST_F(OneSided, OsusAtomicsAreRightUnderEverySynchronisation) {
  for (const char* command :
       {"acc_latency -s fence -T mpi_float", "acc_latency -s flush_local", "get_acc_latency",
        "get_acc_latency -s pscw -w allocate", "fop_latency -s lock_all -c", "fop_latency -s fence",
        "cas_latency -s lock -T mpi_int", "cas_latency -s pscw"}) {
    EXPECT_EQ(operations_that_are("ok", "none", 2, fmt::format("osu_{} -m 8:8 -i 4 -x 1", command))
                  .size(),
              1U);
  }
}

}  // namespace
}  // namespace nbodymark::test
