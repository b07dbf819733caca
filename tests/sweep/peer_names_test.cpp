#include <fmt/format.h>

#include <regex>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"
#include "nbodymark/schema/osu_programs.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using PeerNames = Scratch;

Words column(const Rows& all, const std::string& name) {
  Words cells;
  for (const Row& row : all) cells.push_back(row[name]);
  return cells;
}

TEST_F(PeerNames, EveryProgramHasItsLinks) {
  const std::filesystem::path folder = build_folder() / "libexec/nbodymark";
  for (const OsuProgram& program : osu_programs()) {
    const Operation& operation = *find_operation(program.operation);
    const std::string name = fmt::format("osu_{}", program.name);
    const char* part =
        operation.one_sided ? "one-sided" : (operation.is_collective() ? "collective" : "pt2pt");
    EXPECT_TRUE(std::filesystem::exists(folder / "mpi" / part / name)) << name;
    EXPECT_THAT(run(0, name + " -h").out, HasSubstr("Usage: " + name));
  }
  for (const Operation& operation : operations()) {
    const std::string name = fmt::format("{}_perf_mpi", operation.nccl_name);
    if (operation.nccl_name.empty()) continue;
    EXPECT_THAT(run(0, name + " -h").out, HasSubstr("Usage: " + name));
  }
}

TEST_F(PeerNames, TheCommandLinesOfRealHarnessesRun) {
  environment = "CUDA_VISIBLE_DEVICES= NCCL_TESTS_SPLIT_MASK=0x0";
  for (const auto& [command, expected] : std::map<std::string, std::string>{
           {"osu_latency -m 8 -x 10 -i 1000 -c H H", "\n8 +[0-9.]+ +Pass\n"},
           {"osu_allreduce -m 8 -x 5 -i 10 -c", "\n8 +[0-9.]+ +Pass\n"},
           {"osu_allreduce --message-size 1024 --iterations 10 --full", "\n1024 .* 10\n"},
           {"osu_allreduce -m 8:8 -i 2 D D", "\n8 +[0-9.]+\n"},
           {"osu_latency -m 0:0 -i 2", "\\(us\\)\n0 +[0-9.]+\n"},
           {"osu_latency_mt -m 8:8 -i 3 -x 0 -t 2:4", "threads: 4\n.*\n8 +[0-9.]+\n"},
           {"osu_latency_mp -m 8:8 -i 2 -t 3", "receiver: 3\n.*\n8 +[0-9.]+\n"},
           {"get_local_rank " + (build_folder() / "libexec/nbodymark/osu_bw").string() +
                " -m 8:8 -i 2",
            "\n8 +[0-9.]+\n"},
           {"IMB-MPI1 Bcast -msgsize 8 -iter 2 -mem 4G", "\n +8 +2 "},
           {"osu_hello", "\nThis is a test with 2 processes\n"},
           {"osu_init", "\nnprocs: 2, min: [0-9]+ ms, max: [0-9]+ ms, avg: [0-9]+ ms\n"},
           {"osu_iallreduce --iterations 10 -m 1024:1024 --full", "\n1024( +[0-9.]+){9}\n"},
           {"nbodymark-sweep -i 7 --format osu bcast -m 4:4 -f", "\n4 .* 7\n"},
           {"IMB-MPI1 -msglog 10:11 -multi 0 -time 20 -off_cache -1 -iter 100000 -iter_policy off "
            "-zero_size off "
            "-show_tail yes -map 2x1 PingPong",
            "sec\n +1024 +100000 "},
           {"IMB-MPI1 uniband -npmin 2 -msglog 3", "Msg/sec"},
           {"all_reduce_perf_mpi --nthreads 1 --ngpus 1 --minbytes 32M --maxbytes 32M --stepbytes "
            "1M --op sum "
            "--datatype float --root 0 --iters 20 --warmup_iters 5 --agg_iters 1 --average 1 "
            "--parallel_init 0 "
            "--check 1 --blocking 0 --cudagraph 0 --transport mpi",
            "values : 0 OK"}}) {
    const Outcome outcome = run(2, command);
    EXPECT_TRUE(exits(outcome, 0)) << command;
    EXPECT_THAT(outcome.out, testing::ContainsRegex(expected));
    EXPECT_THAT(outcome.out, testing::ContainsRegex("(^|\n)#[^\n]* nbodymark "));
  }
}

TEST_F(PeerNames, OneRankExplainsItsBusBandwidthOfZero) {
  EXPECT_TRUE(exits(run(0, "all_reduce_perf --transport mpi -b 8 -e 8"), 0, "bus bandwidth is 0"));
}

TEST_F(PeerNames, AskingForAGpuNeverTimesTheHostInSilence) {
  environment = "CUDA_VISIBLE_DEVICES=";
  EXPECT_TRUE(exits(run(2, "osu_latency -d cuda D D"), 1, "cuda-mpi cannot run"));
  EXPECT_TRUE(exits(run(2, "osu_allreduce -d cuda"), 1, "cuda-mpi cannot run"));
  EXPECT_TRUE(exits(run(0, "all_reduce_perf"), 1, "nccl cannot run"));
  // OSU, built without CUDA, takes the places and times the host.
  const bool has_cuda = run(0, "all_reduce_perf").err.find("no CUDA support") == std::string::npos;
  for (const std::string command : {"osu_bw D D", "osu_latency H D", "osu_put_bw D H"}) {
    EXPECT_TRUE(exits(run(2, command + " -m 1 -i 1 --output r.csv"), has_cuda ? 1 : 0,
                      has_cuda ? "cuda-mpi cannot run" : "buffers are on the host"));
  }
  EXPECT_EQ(distinct(rows("r.csv"), "transport"), has_cuda ? Texts{} : Texts{"mpi"});
}

TEST_F(PeerNames, WhatIsNotSupportedIsRefusedByName) {
  for (const auto& [command, message] : std::map<std::string, std::string>{
           {"osu_latency", "exactly 2 ranks"},
           {"osu_mbw_mr", "an even number"},
           {"osu_bcast", "2 ranks or more"},
           {"osu_latency -D cont", "OSU's -D"},
           {"osu_latency -d rocm", "rocm"},
           {"osu_latency MH MH", "MH"},
           {"osu_latency -W 8", "-W"},
           {"osu_latency -m abc", "not a size"},
           {"osu_latency -m 8:4", "above the last"},
           {"osu_put_bibw -s flush", "pscw, fence"},
           {"nbodymark-sweep --format osu bw_persistent", "bw_persistent"},
           {"all_reduce_perf -t 2 -G 2", "-t above 1"},
           {"IMB-EXT Put_local", "IMB-EXT has no"},
           {"IMB-MPI1 PingPongAnySource", "PingPongAnySource"},
           {"IMB-MPI1 -n 5", "-n"},
           {"all_reduce_perf -J out.txt", ".json"},
           {"all_reduce_perf -C 1", "nccl-tests' -C"}})
    EXPECT_TRUE(exits(run(0, command), 2, message)) << command;
}

TEST_F(PeerNames, ARangeThatIsTooLargeIsCutWithANote) {
  const Outcome osu = run(2, "osu_alltoall -m 262144:4194304 -M 1048576 -i 1 -x 0");
  EXPECT_TRUE(exits(osu, 0, "from 1048576 bytes up"));
  EXPECT_THAT(lines_of(osu.out).back(), testing::StartsWith("524288 "));
  EXPECT_THAT(run(0, "IMB-MPI1 Bcast -msgsize 8,1G").out, HasSubstr("1073741824  out-of-mem.;"));
  const Outcome nccl = run(0, "broadcast_perf --transport mpi -b 1K -e 1024G -f 1073741824");
  EXPECT_TRUE(exits(nccl, 0));
  EXPECT_THAT(nccl.out, HasSubstr("# Reducing maxBytes to 1024 due"));
}

TEST_F(PeerNames, WrongDataFailsOsusTableWithOrWithoutItsColumn) {
  environment = fmt::format("LD_PRELOAD='{}' TIRE_AFTER=0",
                            (build_folder() / "tests/libtiring_mpi.so").string());
  for (const char* command : {"osu_bw -m 8:8 -c", "osu_bw -m 8:8"}) {
    const Outcome outcome = run(2, command);
    EXPECT_TRUE(exits(outcome, 3));
    EXPECT_THAT(outcome.out,
                testing::AllOf(HasSubstr("\nDATA VALIDATION ERROR"), Not(HasSubstr("Pass"))));
  }
}

TEST_F(PeerNames, EveryWindowAndSynchronisationMovesItsData) {
  for (const char* command :
       {"osu_put_latency -w create -s flush_local", "osu_get_latency -w dynamic -s lock_all",
        "osu_put_bw -w dynamic -s pscw", "osu_get_bw -w create -s lock", "osu_put_bibw -s fence",
        "osu_bibw -b multiple -T all"})
    ASSERT_TRUE(exits(run(2, fmt::format("{} -m 20000:20000 -i 2 --output r.csv", command)), 0))
        << command;
  EXPECT_EQ(distinct(rows("r.csv"), "status"), Texts{"ok"});
  EXPECT_EQ(rows("r.csv").at(2)["options"], "window=64 win=dynamic sync=pscw");
}

TEST_F(PeerNames, OsusReduceScatterGivesTheRemainderToTheFirstRanks) {
  for (const char* command :
       {"osu_reduce_scatter", "osu_ireduce_scatter -l", "osu_reduce_scatter_block"})
    ASSERT_TRUE(
        exits(run(3, fmt::format("{} -m 4:32 -T mpi_int -i 2 -x 0 --output r.csv", command)), 0));
  const Rows all = rows("r.csv");
  EXPECT_EQ(join(column(all, "bytes"), " "), "4 4 8 12 4 4 8 12 0 0 4 8");
  EXPECT_EQ(join(column(all, "total_bytes"), " "), "4 8 16 32 4 8 16 32 0 0 12 24");
  EXPECT_EQ(distinct(all, "status"), Texts{"ok"});
}

TEST_F(PeerNames, ImbRunsItsDefaultsAndItsSelections) {
  const auto operations_of = [&](const std::string& command) {
    std::filesystem::remove(path("r.csv"));
    EXPECT_TRUE(exits(run(2, command + " -msgsize 8 -iter 1 --output r.csv"), 0));
    return column(rows("r.csv"), "operation");
  };
  EXPECT_EQ(operations_of("IMB-MPI1").size(), 19U);
  EXPECT_EQ(operations_of("IMB-NBC").size(), 13U);
  write("names", "\xef\xbb\xbf# mine\r\nGatherv \r\n\r\nbcast # too\r\nPingPing");
  EXPECT_EQ(operations_of(
                "IMB-MPI1 Reduce,Barrier -input names -include Biband -exclude barrier,PingPing"),
            (Words{"biband", "reduce", "gatherv", "bcast"}));
}

TEST_F(PeerNames, ImbsPoliciesAndTypes) {
  ASSERT_TRUE(exits(run(2,
                        "IMB-MPI1 Bcast Allreduce -msglog 3:4 -zero_size off -iter 100 "
                        "-iter_policy auto -warm_up off "
                        "-data_type double -red_data_type int --output r.csv"),
                    0));
  // 100 × 16 / (2 × 8 + 16) and 100 × 16 / (2 × 16 + 16), lowered to even numbers.
  EXPECT_EQ(column(rows("r.csv"), "iterations"), (Words{"50", "32", "100", "100"}));
  EXPECT_EQ(column(rows("r.csv"), "type"), (Words{"double", "double", "int32", "int32"}));
}

TEST_F(PeerNames, AnNcclTableOfVaryingCountsSaysWhatRan) {
  const std::string table = run(0, "nbodymark-bcast --format nccl -b 1M -e 2M -iter 1000,4").out;
  EXPECT_THAT(
      table, testing::AllOf(HasSubstr(" iters: 0 agg"), HasSubstr("# Timed calls, by row: 4 2\n")));
  write("a.log", table);
  write("a.csv", run(0, "nbodymark-report import a.log").out);
  EXPECT_EQ(distinct(rows("a.csv"), "iterations"), Texts{""});
}

TEST_F(PeerNames, JsonKeepsEarlierFilesAndHoldsNoSecrets) {
  environment = "MY_PASSWORD=hunter2 NCCL_ALGO=Ring NCCL_TESTS_SPLIT_MASK=1";
  write("out.json", "earlier");
  const Outcome outcome =
      run(4, "all_gather_perf --transport mpi -b 1K -e 1K -n 2 -N 2 -J out.json");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("Rank  2 Group  0 .*Rank  3 Group  1 "));
  EXPECT_EQ(read("out.json"), "earlier");
  EXPECT_THAT(read("out.json.0"),
              testing::AllOf(HasSubstr("NCCL_ALGO=Ring"), Not(HasSubstr("hunter2"))));
  EXPECT_EQ(
      shell(R"(python3 -c 'import json; print([(r["size"], r["count"], r["in_place"]["nwrong"]) )"
            R"(for r in json.load(open("out.json.0"))["results"]])')")
          .out,
      "[(1024, 128, 0), (1024, 128, 0)]\n");
  EXPECT_TRUE(exits(run(3, "all_gather_perf --transport mpi"), 2, "groups of 2 and of 1"));
}

TEST_F(PeerNames, OurOwnTablesImportAsTheRowsThatWeStore) {
  for (const auto& [ranks, command] : std::vector<std::pair<int, std::string>>{
           {2, "osu_latency -m 8:8 -i 2 -T mpi_int"},
           {4, "osu_multi_lat -m 8:8 -i 2"},
           {2, "osu_bibw -m 8:8 -W 4 -b multiple"},
           {4, "osu_mbw_mr -m 8:8 -i 2 -V"},
           {3, "osu_reduce_scatter -m 8:8 -i 2"},
           {2, "osu_igather -m 8:8 -i 2 -t 2 -k rotate"},
           {2, "osu_get_bw -m 8:8 -i 2 -w create -s fence"},
           {2, "osu_barrier -i 2"},
           {2, "osu_get_acc_latency -m 8:8 -i 2"},
           {2, "osu_cas_latency -i 2 -c"},
           {2, "osu_latency_mt -m 8:8 -i 2 -x 0"},
           {3, "IMB-RMA -msgsize 8 -iter 2"},
           {3, "IMB-EXT -msgsize 8 -iter 2"},
           {3, "alltoallv_perf --transport mpi -b 3K -e 3K"},
           {2, "osu_reduce -m 8:8 -i 2 -l -k fixed:1"},
           {4, "IMB-MPI1 Uniband Reduce -msgsize 8 -iter 2 -multi 1 -map 2x2 -red_data_type int"},
           {2, "IMB-NBC Ibcast Ibcast_pure -msgsize 8 -iter 2 -window_size 3"},
           {2, "hypercube_perf --transport mpi -b 64 -e 64 -m 2 -z 3"},
           {2,
            "nbodymark-bcast --format nccl -b 8 -e 8 -root_shift on --timing barrier -sync off"}}) {
    ASSERT_TRUE(exits(shell("rm -f r.*"), 0));
    write("r.log", run(ranks, command + " --output r.csv").out);
    write("imported.csv", run(0, "nbodymark-report import r.log").out);
    const auto keys_in = [&](const std::string& file) {
      Texts keys;
      for (const Row& row : rows(file)) {
        std::string key;
        for (const char* name : {"operation", "transport", "timing", "options", "ranks", "bytes",
                                 "total_bytes", "type", "redop", "root", "in_place"})
          key += row[name] + ',';
        keys.insert(key);
      }
      return keys;
    };
    EXPECT_EQ(keys_in("imported.csv"), keys_in("r.csv")) << command;
  }
}

TEST_F(PeerNames, OurOwnOsuLogFailsAGateWhenItIsCutBetweenRows) {
  ASSERT_TRUE(
      exits(run(2, "osu_bw -m 4 -i 2 H H >whole.log 2>&1 && sed '/^4 /d' whole.log >cut.log"), 0));
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary whole.log --require 't_avg_us<=1e9'"), 0));
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary cut.log --require 't_avg_us<=1e9'"), 3,
                    "is incomplete"));
  EXPECT_THAT(run(0, "nbodymark-report import whole.log").out, Not(HasSubstr("GPU")))
      << "a note is no label";
}

using ExternalLayouts = SharedData;

/// From the first table on, with each figure and the blanks before it as a run of the same length.
std::string shape_of(const std::string& text) {
  const std::regex figure(R"( *\d+\.\d\d\b| +\d+(?= |$)|\d+ ms)");
  std::string shape;
  for (std::string line : lines_of(text.substr(text.find("# List of") + 1))) {
    if (line.starts_with("# Measured by nbodymark")) continue;
    for (std::smatch match; !line.starts_with('#') && std::regex_search(line, match, figure);)
      line.replace(match.position(), match.length(),
                   match.str().ends_with("ms") ? 1 : match.length(), '_');
    shape += line + '\n';
  }
  return shape;
}

TEST_F(ExternalLayouts, EveryTableHasThePeersShape) {
  int compared = 0;
  for (const std::string& line :
       lines_of(shell("tail -n +2 '" + data("layouts/INDEX.tsv") + "'").out)) {
    const Words words = words_of(line);
    if (is_among(words[0], "osu_allreduce_failed_check.txt")) continue;
    const Outcome ours = run(std::stoi(words[3]), join({words.begin() + 4, words.end()}, " "));
    EXPECT_EQ(shape_of(ours.out), shape_of(shell("cat '" + data("layouts/" + words[0]) + "'").out))
        << line;
    ++compared;
  }
  EXPECT_GE(compared, 35);
}

}  // namespace
}  // namespace nbodymark::test
