#include <fmt/format.h>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

/// Those columns of each row. Figures have seven digits, since a rate comes back from a time.
std::string shown(const Rows& rows, const std::string& columns) {
  std::string text;
  for (const Row& row : rows) {
    if (!text.empty()) text += "; ";
    for (const std::string& column : words_of(columns)) {
      const bool is_real = row[column].find('.') != std::string::npos && column != "label";
      text += row[column].empty()
                  ? "-"
                  : (is_real ? fmt::format("{:.7g}", row.number(column)) : row[column]);
      text += ' ';
    }
    text.pop_back();
  }
  return text;
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  EXPECT_THAT(text, HasSubstr(part));
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size()))
    text.replace(at, part.size(), by);
  return text;
}

class PeerLogs : public Scratch {
 protected:
  PeerLogs() { std::filesystem::copy(source_folder() / "tests/cases", path("")); }

  std::string table(const std::string& arguments, const std::string& columns) {
    last = run(0, "nbodymark-report " + arguments + " --csv");
    return shown(parse_csv(last.out), columns);
  }
  std::string import(const std::string& log, const std::string& columns,
                     const std::string& flags = "") {
    write("a.log", log);
    return table("import a.log " + flags, columns);
  }
  [[nodiscard]] Outcome require(const std::string& log) const {
    write("a.log", log);
    return run(0, "nbodymark-report summary a.log --require 't_avg_us<=100'");
  }

  Outcome last{};
};

constexpr const char* kSixRows = "50 0; 49 1; 64 0; 63 1; 100 0; 98 1";
constexpr const char* kLatencies = "# Size Latency (us)\n8 2.00\n";

TEST_F(PeerLogs, EachCaseGivesItsRowsAndNoWarning) {
  for (const auto& [file, columns, rows] : std::vector<std::array<std::string, 3>>{
           {"osu-host-and-device.log", "transport t_avg_us", "cuda-mpi 20; mpi 1"},
           {"osu-bandwidth-fails-check.log", "operation bytes status",
            "pingpong 4 ok; uniband 4 ok; uniband 8 wrong"},
           {"osu-one-sided.log", "operation transport options t_avg_us",
            "put mpi - 1.25; get mpi - 2.5; get mpi - 3.75"},
           {"osu-datatype-below.log", "operation t_avg_us",
            "pingpong 1.5; pingpong 2.5; pingpong 50"},
           {"osu-bandwidth.log", "options ranks algbw_gbs t_avg_us",
            "window=64 2 2 0.512; window=64 2 20 52.4288; pairs=2 window=64 4 4.096 0.25; pairs=2 "
            "window=64 4 41.94304 25"},
           {"imb-uniband.log", "operation options algbw_gbs",
            "uniband window=256 2.048; uniband window=256 10.48576"},
           {"nonblocking.log", "operation t_avg_us overlap_percent",
            "iallreduce 10 50; iallreduce 12 50; iallreduce 4 50; iallreduce 5 50"},
           {"rccl-in-place-only.log", "t_avg_us in_place", "49 1; 63 1; 98 1"},
           {"rccl-algorithm-columns.log", "t_avg_us in_place", kSixRows},
           {"prefix-timestamp-output.log", "t_avg_us in_place", kSixRows},
           {"version-inside-row.log", "t_avg_us in_place", kSixRows},
           {"prefix-words.log", "t_avg_us in_place", fmt::format("{0}; {0}; {0}", kSixRows)},
           {"nccl-output.json", "operation ranks hosts t_avg_us in_place",
            "allreduce 4 2 50 0; allreduce 4 2 49 1; allreduce 4 2 64 0; allreduce 4 2 63 1"}}) {
    EXPECT_EQ(table("import " + file, columns), rows) << file;
    EXPECT_EQ(last.err, "") << file;
  }
}

TEST_F(PeerLogs, HealthyLogsAmidOtherTextPassAGate) {
  for (const auto& [file, columns, rows] : std::vector<std::array<std::string, 3>>{
           {"nccl-old-sendrecv-in-place.log", "in_place status",
            "0 ok; 1 unchecked; 0 ok; 1 unchecked"},
           {"osu-ibarrier-no-hash.log", "operation t_avg_us overlap_percent",
            "allreduce 2.5 -; allreduce 3 -; ibarrier 8 37.5"},
           {"osu-then-other-output.log", "bytes", "1024; 2048; 4096"},
           {"osu-then-epoch.log", "t_avg_us", "1; 2; 3"},
           {"nccl-note-after-run.log", "t_avg_us", "100; 100; 200; 200"},
           {"imb-commas.csv", "t_avg_us", "1.25; 2; 4"}}) {
    EXPECT_EQ(table("import " + file, columns), rows) << file;
    EXPECT_TRUE(exits(run(0, "nbodymark-report summary --require 't_avg_us<=10000' " + file), 0))
        << file;
  }
  const std::string barrier = "# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n  2.00\n";
  for (const char* after : {"1767607200\n", "version: 1.2\n", "2\n", "3 16 5\n", "12 files\n",
                            "16\n", "\nmap:\n16 3\n"}) {
    EXPECT_EQ(import(barrier + after, "t_avg_us"), "2") << after;
    EXPECT_TRUE(
        exits(require(std::string("# OSU MPI Latency Test v7.4\n") + kLatencies + after), 0))
        << after;
  }
  EXPECT_EQ(import("# OSU MPI Latency Test v7.4;;\n\"# Size\";\"Latency (us)\"\n8;1,5\n16;2\n",
                   "t_avg_us"),
            "1.5; 2");
}

TEST_F(PeerLogs, AFailureAfterTheLastWholeRowFailsAGate) {
  const std::string osu = std::string("# OSU MPI Latency Test v7.4\n") + kLatencies;
  for (const std::string& log : {osu + "16          Job done\n",
                                 osu + "mpirun was unable to launch the specified application\n",
                                 read("rccl-in-place-only.log") +
                                     "Test NCCL failure common.cu:958 'unhandled system error'\n"})
    EXPECT_TRUE(exits(require(log), 3)) << log;
}

TEST_F(PeerLogs, RowsThatWerePickedFromSeveralRunsStayApart) {
  EXPECT_EQ(table("summary nccl-grepped-runs.log --where bytes=1000000,in_place=0", "label median"),
            "one host 100; four hosts 500");
  const auto nccl_row = [](int time) {
    return fmt::format(" 1000000 250000 float sum -1 {0}.0 1.00 1.50 0 {0}.0 1.00 1.50 0\n", time);
  };
  EXPECT_EQ(import("a.log:" + nccl_row(100) + "b.log:" + nccl_row(500), "label t_avg_us"),
            "a.log 100; a.log 100; b.log 500; b.log 500");
  EXPECT_EQ(
      import("a.log:# Size Latency (us)\na.log:8 2.00\nb.log:# Size Latency (us)\nb.log:8 6.00\n",
             "label t_avg_us"),
      "a.log 2; b.log 6");
  EXPECT_EQ(import("one\n8 1000 1.00 3.00 2.00\nfour\n8 1000 5.00 7.00 6.00\n", "label t_avg_us"),
            "one 2; four 6");
  EXPECT_EQ(import(std::string("one\n") + kLatencies + "four\n8 6.00\n", "label t_avg_us"),
            "one 2; four 6");
}

TEST_F(PeerLogs, OsusAtomicsAndThreadsKeepTheirVerdictAndCounts) {
  const std::string log =
      "# OSU MPI_Fetch_and_op latency Test v7.4\n# Datatype: MPI_CHAR.\n"
      "# Size Latency (us) Validation\n1 1.50 passed\n-----\n";
  EXPECT_EQ(import(log, "operation ranks type redop status"), "fetch_and_op 2 char sum ok");
  EXPECT_EQ(import(log + "FAILED: MPI_SUM on MPI_CHAR had 1 of 1 tests fail data validation.\n",
                   "status"),
            "wrong");
  EXPECT_EQ(import(std::string("# Number of Sender threads: 4 \n# Number of Receiver threads: 8\n\n"
                               "# OSU MPI Multi-threaded Latency Test v7.4\n") +
                       kLatencies,
                   "operation options label"),
            "pingpong threads=4:8 -");
}

TEST_F(PeerLogs, AFilterTakesAListAndAnyOtherCsvIsSentToModel) {
  EXPECT_EQ(table("summary osu-then-epoch.log --where bytes=1,4", "median"), "1; 3");
  EXPECT_EQ(table("summary osu-then-epoch.log --where bytes!=1,4,operation=put,pingpong", "median"),
            "2");
  EXPECT_TRUE(exits(
      run(0,
          "nbodymark-report summary osu-then-epoch.log --where bytes=1,64 --require 't_avg_us<=9'"),
      3, "no row has bytes=64"));
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary osu-then-epoch.log --where bytes=1,024"), 2,
                    "without separators"));
  EXPECT_THAT(run(0, "nbodymark-report summary other-results.csv").err,
              HasSubstr("model --params"));
}

TEST_F(PeerLogs, RanksThatOsuDoesNotPrintCanBeSupplied) {
  const std::string both = "summary osu-8-ranks.log osu-64-ranks.log";
  EXPECT_EQ(table(both, "ranks median"), "- 14");
  EXPECT_THAT(
      last.err,
      HasSubstr(
          "ranks are unknown, and may differ, are pooled in 1 case; supply them with --ranks"));
  EXPECT_EQ(table(both + " --ranks 8,64", "ranks median"), "8 8; 64 20");
  EXPECT_EQ(last.err, "");
  EXPECT_TRUE(
      exits(run(0, "nbodymark-report " + both + " --ranks 1,2,3"), 2, "3 numbers for 2 file"));
  EXPECT_EQ(table("import nonblocking.log --ranks 6", "ranks"), "6; 6; 4; 4");

  const std::string command = "+ /bin/mpirun -np 16 ./osu_allreduce -m 1024:1024\n";
  EXPECT_EQ(import(command + read("osu-8-ranks.log") + read("osu-64-ranks.log"), "ranks"), "16; -");
  EXPECT_EQ(import(command + command + read("osu-8-ranks.log"), "ranks"), "-");
  EXPECT_EQ(import("$ srun -n 2 osu_bw -W 8\n" + read("osu-bandwidth.log"), "options").substr(0, 9),
            "window=8;");
}

TEST_F(PeerLogs, OsuTitlesAndSettingsGiveTheKeys) {
  for (
      const auto& [heading, keys] : std::vector<std::pair<std::string, std::string>>{
          {"MPI Multi Latency Test v5.8", "pingpong mpi pairs=3 6 8 8"},
          {"MPI Latency Persistent Test v7.4", "pingpong_persistent mpi - 6 8 -"},
          {"MPI One Sided MPI_Put latency Test v3.8", "put mpi - 2 8 8"},
          {"MPI_Accumulate latency Test v5.7", "accumulate mpi - 2 8 8"},
          {"OpenSHMEM Broadcast Latency Test v5.7", "bcast openshmem - 6 8 8"},
          {"MPI_Get-CUDA latency Test v7.4\n# Window creation: MPI_Win_create_dynamic\n# "
           "Synchronization: MPI_Win_lock_all/unlock_all",
           "get cuda-mpi win=dynamic sync=lock_all 2 8 8"},
          {"MPI_Put-CUDA Latency Test v7.4\n# Synchronization: MPI_Win_post/start/complete/wait\n# "
           "Rank 0 Memory on HOST (H) and Rank 1 Memory on HOST (H)",
           "put mpi sync=pscw 2 8 8"},
          {"MPI-ROCM Latency Test v7.4\n# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)",
           "pingpong mpi-rocm buffers=DH 2 8 8"},
          {"MPI Allgatherv Latency Test v7.4", "allgatherv mpi - 6 8 48"},
          // 8 elements on 6 ranks are 2, 2, 1, 1, 1 and 1, or else 1 each.
          {"MPI Reduce_scatter Latency Test v7.4\n# Datatype: MPI_CHAR.",
           "reduce_scatter mpi - 6 2 8"},
          {"MPI Reduce_scatter_block Latency Test v7.4\n# Datatype: MPI_CHAR.",
           "reduce_scatter_block mpi - 6 1 8"},
          {"MPI Non-blocking Reduce_scatter Latency Test v5.8", "ireduce_scatter mpi - 6 4 8"}}) {
    EXPECT_EQ(import("# OSU " + heading + '\n' + kLatencies,
                     "operation transport options ranks bytes total_bytes", "--ranks 6"),
              keys);
  }
}

TEST_F(PeerLogs, OsusOtherLayoutsAreRead) {
  EXPECT_EQ(import(read("osu-datatype-below.log") + "# Datatype: MPI_INT.\n4 3.00\n", "type bytes"),
            "byte 1; byte 1024; byte 1048576; int32 4");
  EXPECT_EQ(import("# OSU MPI Latency Test v7.4\n# Size Avg Latency(us) P50 Tail Lat(us) P90 Tail "
                   "Lat(us) P99 Tail Lat(us) Transmit Size\n8 2.00 1.00 3.00 4.00 4\n",
                   "bytes t_avg_us p50_us p99_us"),
            "8 2 1 4");
  const std::string varied =
      "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n# [ pairs: 2 ] [ window size: varied "
      "]\n\n"
      "# Uni-directional Bandwidth (MB/sec)\n#  1  2\n1  0.50  1.00\n";
  EXPECT_EQ(import(varied + "# Uni-directional Bandwidth (MB/sec)\n# Datatype: MPI_INT.\n#  1  "
                            "2\n4  1.00  2.00\n",
                   "operation type"),
            "uniband byte; uniband byte; uniband int32; uniband int32");
  EXPECT_EQ(import(varied, "options t_avg_us"), "pairs=2 window=1 2; pairs=2 window=2 1");
  EXPECT_EQ(
      import(varied + "\n# Message Rate Profile\n#  1  2\n1  502000.00  1000000.00\n", "algbw_gbs"),
      "0.000502; 0.001");
  EXPECT_EQ(import("# OSU MPI Init Test v7.4\nnprocs: 4, min: 2 ms, max: 5 ms, avg: 3 ms\n",
                   "operation ranks t_max_us t_avg_us"),
            "init 4 5000 3000");
}

TEST_F(PeerLogs, ARunOfOsuThatDiedPassesNoGate) {
  EXPECT_TRUE(exits(require(read("osu-crashed.log")), 3, "this run of OSU is incomplete"));
  EXPECT_TRUE(exits(require(read("osu-bandwidth-fails-check.log")), 3, "marked wrong"));
  const std::string whole = read("osu-8-ranks.log");
  for (const char* end :
       {"slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***\n",
        "[1,1]<stderr>:[n1:12] *** Process received signal ***\n",
        "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n", "Killed\n", "2048   9",
        "# OSU MPI Broadcast Latency Test v7.5\n# Size Avg Latency(us)\n"}) {
    EXPECT_TRUE(exits(require(whole + end), 3, "this run of OSU is incomplete")) << end;
  }
  EXPECT_TRUE(exits(require(whole + "srun: error: ioctl(TIOCGWINSZ): Inappropriate ioctl\n" +
                            "# OSU MPI Hello World Test v7.4\nThis is a test with 2 processes\n"),
                    0));
}

TEST_F(PeerLogs, AnInvalidBufferOfImbMarksItsRow) {
  const std::string log = read("imb-invalid-buffer.log");
  const std::string later =
      "8 1000 1.50 4.50 2.50 0.00\n16 1000 1.50 4.50 2.50 0.00\n# All processes entering "
      "MPI_Finalize\n";
  EXPECT_EQ(import(log, "bytes status"), "0 ok; 4 wrong");
  EXPECT_EQ(import(replaced(log, "size = 4,", "size = 16,") + later, "status"),
            "ok; wrong; ok; ok");
  EXPECT_EQ(last.err, "");
  // Another rank's lines may arrive late.
  EXPECT_EQ(import(log + "2: Error Reduce_scatter,size = 0,sample #0\n" + later, "status"),
            "wrong; wrong; ok; ok");
}

TEST_F(PeerLogs, ImbsCallingSequenceGivesTheOptions) {
  const auto called = [&](const std::string& flags, const std::string& version = "2021.11") {
    const std::string log = replaced(read("imb-uniband.log"), "2021.11, MPI-1 part\n",
                                     version + ", MPI-1 part\n# IMB-MPI1 " + flags + '\n');
    const std::string rows = import(
        replaced(log, "#processes = 2 ", "#processes = 6; rank order (rowwise): "), "options");
    return rows.substr(0, rows.find(';'));
  };
  EXPECT_EQ(called("-map 2x3 -window_size\n#   32"), "map=2x3 pairs=3 window=32");
  EXPECT_EQ(called("--sync=off --off_cache 4.0", "2019 Update 6"),
            "off_cache=4:64 sync=off pairs=3 window=64");
}

TEST_F(PeerLogs, TheLineThatNamesUsSaysWhatTheTableDoesNot) {
  const std::string columns = "transport options ranks label";
  const std::string credit = "# Measured by nbodymark 1, transport cuda-mpi, ";
  EXPECT_EQ(import("# OSU MPI Bandwidth Test v7.4\n" + credit +
                       "2 ranks, buffers=multiple window=8\n# Size Bandwidth (MB/s)\n8 2.00\n",
                   columns),
            "cuda-mpi buffers=multiple window=8 2 -");
  EXPECT_EQ(import("# OSU MPI Multi Latency Test v7.4\n" + credit + "4 ranks, data checked\n" +
                       kLatencies,
                   columns),
            "cuda-mpi pairs=2 4 -");
  const std::string nccl = replaced(read("rccl-in-place-only.log"), "graph: 0", "graph: 2");
  EXPECT_THAT(import("# nbodymark version 1 transport=mpi timing=barrier root_shift sync=off" +
                         nccl.substr(nccl.find('\n')),
                     columns),
              testing::StartsWith("mpi graph=2 root_shift sync=off 4 -;"));
  EXPECT_THAT(import(R"({"nbodymark": {"transport": "mpi"}, )" + read("nccl-output.json").substr(1),
                     columns),
              testing::StartsWith("mpi - 4 -;"));
}

TEST_F(PeerLogs, EachBlockingModeOfNcclTestsIsACase) {
  for (const auto& [words, option] : {std::pair("wait for completion and barrier", "blocking;"),
                                      {"wait (-m), no barrier", "blocking=2;"},
                                      {"-z 3", "blocking=3;"}}) {
    const std::string log = replaced(read("rccl-in-place-only.log"), "# Using",
                                     fmt::format("# Blocking Enabled: {}\n# Using", words));
    EXPECT_THAT(import(log, "options"), testing::StartsWith(option));
  }
}

TEST_F(PeerLogs, OnlySeveralGroupsOfImbAreNumbered) {
  const std::string rows =
      "Group #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n0 8 20 1.00 1.00 1.00\n";
  EXPECT_EQ(
      import(
          "# Benchmarking Multi-Bcast\n# ( 2 groups of 3 processes each running simultaneous )\n" +
              rows + "1 8 20 2.00 2.00 2.00\n# Benchmarking Ibcast_pure\n# #processes = 6\n" + rows,
          "operation options ranks"),
      "bcast groups=2 group=0 3; bcast groups=2 group=1 3; ibcast - 6");
}

TEST_F(PeerLogs, AnyPrefixOfEveryLineChangesNothing) {
  for (const char* file : {"osu-bandwidth.log", "nonblocking.log", "rccl-algorithm-columns.log"}) {
    const std::string columns = "operation ranks options t_avg_us label";
    const std::string clean = "tuned\n" + read(file);
    const std::string wanted = import(clean, columns);
    for (const char* prefix : {"Jan  5 09:30:{} node7 job[31]: ", "worker_{}  | ", "INFO {} - ",
                               "(w, pid={}) ", "Tue Jan  6 09:30:{} 2026[1,0]<stdout>:",
                               "2026-01-05T09:30:{}Z stdout F ", "test\tRun it\t{}Z "}) {
      std::string log;
      int second = 10;
      for (const std::string& line : lines_of(clean))
        log += fmt::format(fmt::runtime(prefix), ++second) + line + '\n';
      // What a rank prints is no label.
      if (log.find("<stdout>") != std::string::npos) log.insert(0, "tuned\n");
      EXPECT_EQ(import(log, columns), wanted) << prefix;
      EXPECT_EQ(last.err, "") << prefix;
    }
  }
}

TEST_F(PeerLogs, AMessageInsideARowOfNcclTestsIsPassedOver) {
  for (const char* message :
       {"RCCL version : 2.27.7-develop\nHIP version  : 7.0", "libibverbs says hello"}) {
    EXPECT_EQ(
        import(replaced(read("version-inside-row.log"), "NCCL version 2.27.3+cuda12.9", message),
               "t_avg_us in_place"),
        kSixRows);
  }
}

TEST_F(PeerLogs, AGarbledRowIsNoLabel) {
  for (const char* row :
       {"1O24  2.50", "4096  640  1.0x  4.00  2.00", "float sum -1 10.00 0.10 0.15 0"}) {
    EXPECT_EQ(import(fmt::format("tuned\n{}\n{}", row, read("osu-8-ranks.log")), "label"), "tuned");
    EXPECT_THAT(last.err, HasSubstr("a.log:2: skipped 1 line"));
  }
  for (const std::string label : {"2 nodes 16 ranks", "ranks 1 2 4 8", "OpenMPI 4.1 UCX 1.14"})
    EXPECT_EQ(import(label + '\n' + read("osu-8-ranks.log"), "label"), label);
}

TEST_F(PeerLogs, SplitCommunicatorsGiveOneGroupsRanks) {
  std::string log = read("rccl-in-place-only.log");
  log = replaced(replaced(log, " 2 Group  0", " 2 Group  2"), " 3 Group  0", " 3 Group  2");
  log = replaced(log, "42.80   64.20", "42.80   42.80");  // the bus factor of 2 ranks is 1
  EXPECT_THAT(import(log, "options ranks"), testing::StartsWith("groups=2 2;"));
}

TEST_F(PeerLogs, JsonOfNcclTestsKeepsItsFaults) {
  const std::string json = read("nccl-output.json");
  EXPECT_EQ(
      import(replaced(json, R"(49.152, "nwrong": 0.0)", R"(49.152, "nwrong": 3.0)"), "status"),
      "ok; ok; wrong; ok");
  EXPECT_EQ(import(replaced(json, R"("nwrong": 0.0)", R"("nwrong": null)"), "status"),
            "unchecked; unchecked; unchecked; unchecked");
  EXPECT_TRUE(
      exits(require(replaced(json, R"("okay": "true")", R"("okay": "false")")), 3, "FAILED"));
  EXPECT_TRUE(
      exits(require(json + json.substr(0, 700)), 3, "JSON of nccl-tests, which is truncated"));
  const std::string two_each = replaced(replaced(replaced(json, R"("ngpus": 1)", R"("ngpus": 2)"),
                                                 R"({"rank": 1, "hostname": "node-a"}, )", ""),
                                        R"(, {"rank": 3, "hostname": "node-b"})", "");
  EXPECT_THAT(import(two_each, "options ranks hosts"), testing::StartsWith("gpus=2 4 2;"));
}

TEST_F(PeerLogs, AModelReadsAHeaderInAComment) {
  const std::string text = read("header-in-comment.csv");
  for (const std::string& file :
       {text, replaced(text, "# nodes", "\"# nodes\""),
        "# nodes and seconds of a job\n" + replaced(text, "# ", "% columns: "),
        replaced(replaced(text, "seconds\n", "seconds\n# ---\n"), ",", " ")}) {
    write("a.csv", file);
    // 4 + 96 / 32
    EXPECT_EQ(table("model a.csv --params nodes --metrics seconds --predict nodes=32", "predict"),
              "7")
        << file;
  }
}

TEST_F(PeerLogs, AModelNamesOnceWhereItHasNoValue) {
  const Outcome outcome =
      run(0, "nbodymark-report model zero-metric.csv --params ranks,threads --metrics comm");
  EXPECT_EQ(count_of(outcome.err, "has no value above 0"), 1U);
  EXPECT_TRUE(exits(outcome, 0, "at ranks=1, threads=1; ranks=1, threads=2; ranks=1, threads=4\n"));
}

TEST_F(PeerLogs, AModelTakesNoEmptyParameterForZero) {
  std::string log = "# OSU MPI Allreduce Latency Test v7.4\n# Size Avg Latency(us)\n";
  for (const int bytes : {100, 200, 400, 800, 1600})
    log += fmt::format("{} {:.2f}\n", bytes, 1 + bytes / 100.0);
  write("a.log", log);
  write("b.log", "mpirun -n 4 osu_allreduce\n" + log);
  const Outcome alone = run(0, "nbodymark-report model a.log --csv");
  EXPECT_TRUE(exits(alone, 0, "no row has a value of the parameter ranks"));
  EXPECT_THAT(alone.out, testing::StartsWith("bytes,metric,"));
  EXPECT_TRUE(exits(run(0, "nbodymark-report model a.log --params ranks,bytes"), 2, "--ranks"));
  EXPECT_EQ(table("model a.log b.log", "ranks"), "4; 4; 4; 4; 4");
  EXPECT_THAT(last.err, HasSubstr("5 rows without a value of the parameter ranks"));
}

using ExternalLayouts = SharedData;

TEST_F(ExternalLayouts, EveryPrintedRowOfEveryProgramIsReadWithItsFigure) {
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(data("layouts"))) {
    const std::string name = entry.path().stem();
    if (name == "INDEX" || name == "osu_hello") continue;
    std::size_t printed = name == "osu_init" ? 1 : 0;
    for (const std::string& line : lines_of(read(entry.path()))) {
      const Words words = words_of(line);
      if (!words.empty() && words[0].find_first_not_of("0123456789.") == std::string::npos)
        printed += name.ends_with("vary_window") ? (words.size() - 1) / 2 : 1;  // printed twice
    }
    const Outcome outcome = run(0, "nbodymark-report import " + entry.path().string());
    const Rows rows = parse_csv(outcome.out);
    EXPECT_EQ(outcome.err, "") << name;
    EXPECT_EQ(rows.size(), printed) << name;
    EXPECT_EQ(where(rows, "t_avg_us", "").size() + where(rows, "operation", "").size(), 0U) << name;
    ++files;
  }
  EXPECT_GE(files, 36U);
}

}  // namespace
}  // namespace nbodymark::test
