#include "bench/sweep_flags.hpp"

#include <algorithm>
#include <climits>

#include "bench/command_line.hpp"
#include "bench/peer_flags.hpp"
#include "nbodymark/collective/fabric.hpp"
#include "nbodymark/collective/sizes.hpp"
#include "nbodymark/core/quantity.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr std::uint64_t kMostCalls = 10'000'000;  // each one's time may be kept

constexpr const char* kExamples = R"(IMB's flags take one dash or two.

Examples:
  mpirun -n 4 nbodymark-sweep -npmin 2 -msglog 0:22 Bcast Allgather Allreduce
  mpirun -n 4 nbodymark-allreduce --format nccl -b 8 -e 128M -f 2 -n 20 -w 5 -c 1
  mpirun -n 4 nbodymark-bcast --trials 5 --output bcast.csv --label before
  mpirun -n 4 nbodymark-sweep --pairs --output pairs.csv

Exit codes: 0 all right, 1 the run failed, 2 bad usage or input, 3 wrong data.)";

bool parse_switch(Text value, Text flag) {
  constexpr std::array<Named<bool>, 8> kWords{{{true, "on"},
                                               {false, "off"},
                                               {true, "1"},
                                               {false, "0"},
                                               {true, "yes"},
                                               {false, "no"},
                                               {true, "enable"},
                                               {false, "disable"}}};
  return row_named(kWords, value, flag).id;
}

int parse_int(Text value, Text flag, int least, int most = INT_MAX) {
  return static_cast<int>(parse_count(value, flag, least, most));
}

void add_own_flags(CommandLine& line, SweepOptions& options) {
  line.option("--transport", "NAME", "mpi, cuda-mpi, nccl [mpi; nccl with -g or -G]",
              [&](Text name, Text flag) {
                std::vector<Named<int>> names;
                for (const std::string_view transport : kTransportNames)
                  names.push_back({0, transport});
                options.transport = row_named(names, name, flag).name;
              });
  line.option("--format", "NAME",
              "imb or nccl: that tool's table, defaults and timing [by transport]",
              [&](Text name, Text flag) { options.format = row_named(kFormats, name, flag).id; });
  line.option("--timing", "NAME", "barrier (IMB's) or pipelined (nccl-tests') [by format]",
              [&](Text name, Text flag) { options.timing = row_named(kTimings, name, flag).id; });
  line.flag("--pairs", "time every pair of hosts, and name a slow host or link", options.pairs);
  line.option("--output", "FILE", "also append CSV rows, with percentiles and the late rank",
              [&](Text path, Text flag) { options.output = parse_path(path, flag); });
  line.option("--label", "TEXT", "for the label column",
              [&](Text text, Text) { options.label = text; });
  line.option("--trials", "K", "repeats of the whole sweep [1]", [&](Text count, Text flag) {
    options.trials = parse_count(count, flag, 1, 1'000'000);
  });
  line.option("-T,--timeout", "S",
              "end the job after this long without progress; 0 never does [600]",
              [&](Text seconds, Text flag) {
                options.timeout_seconds = parse_non_negative(seconds, flag);
              });
}

void add_replay_flags(CommandLine& line, SweepOptions& options) {
  line.section("Replaying a training step");
  line.option("--tensors", "FILE", "the gradients' sizes in bytes, one on each line",
              [&](Text path, Text flag) { options.tensor_file = parse_path(path, flag); });
  line.list("--fusion", "SIZE", "Horovod's fusion threshold; 0 is none [128M]",
            [&](Text size, Text flag) { options.fusion_bytes.push_back(parse_size(size, flag)); });
}

/// A step is one out-of-place allreduce of all the tensors, which is sized and timed as IMB would.
void apply_replay_defaults(const CommandLine& line, SweepOptions& options) {
  const Operation* allreduce = &row_of(operations(), OperationId::allreduce);
  if (options.operations.empty()) options.operations = {allreduce};
  if (options.operations != std::vector{allreduce})
    throw usage_error("--tensors replays Allreduce alone");
  if (options.range || options.size_file || !options.sizes.empty() || line.given("--format") ||
      options.graph_launches > 0) {
    throw usage_error(
        "--tensors sets the sizes and the table; leave out other sizes, --format and -G");
  }
  options.format = Format::imb;
  if (options.transport == "nccl")
    options.fewest_processes = options.fewest_processes.value_or(INT_MAX);
  if (options.fusion_bytes.empty()) options.fusion_bytes = {128 << 20};
  if (!line.given("--iter") && !line.given("--time"))
    options.iterations = options.iterations.value_or(20);
  options.warmup_calls = options.warmup_calls.value_or(2);
}

/// One small and one large message tell a link's latency from its bandwidth.
void apply_pair_defaults(const CommandLine& line, SweepOptions& options) {
  if (options.tensor_file || options.gpus > 1 || options.fewest_processes)
    throw usage_error(
        "--pairs runs on two ranks at a time; leave out --tensors, -npmin and -g above 1");
  if (options.operations.empty()) {
    options.operations = {&row_of(
        operations(), options.transport == "nccl" ? OperationId::sendrecv : OperationId::pingpong)};
  }
  if (!options.range && !options.size_file && options.sizes.empty())
    options.sizes = {8, options.transport == "mpi" ? 1U << 20 : 32U << 20};
  if (!line.given("--time")) options.repetitions.seconds = 0.5;
}

void add_nccl_flags(CommandLine& line, SweepOptions& options) {
  line.section("As in nccl-tests");
  const auto range = [&options]() -> SizeRange& {
    return options.range ? *options.range : options.range.emplace();
  };
  line.option("-b,--minbytes", "SIZE", "first size [32M]",
              [=](Text size, Text flag) { range().first_bytes = parse_size(size, flag); });
  line.option("-e,--maxbytes", "SIZE", "last size [32M]",
              [=](Text size, Text flag) { range().last_bytes = parse_size(size, flag); });
  line.option("-i,--stepbytes", "SIZE", "added from size to size [1M]",
              [=](Text size, Text flag) { range().step_bytes = parse_size(size, flag); });
  line.option("-f,--stepfactor", "K", "multiplies from size to size, instead",
              [=](Text factor, Text flag) { range().factor = parse_int(factor, flag, 1); });
  line.option("-n,--iters", "K", "timed calls [20]", [&](Text count, Text flag) {
    options.iterations = parse_count(count, flag, 1, kMostCalls);
  });
  line.option("-w,--warmup_iters", "K", "untimed calls [1]", [&](Text count, Text flag) {
    options.warmup_calls = parse_count(count, flag, 0, kMostCalls);
  });
  line.option("-c,--check", "K", "checked calls at each size [1]", [&](Text count, Text flag) {
    options.check_passes = parse_count(count, flag, 0, kMostCalls);
  });
  line.option("-d,--datatype", "NAME", "int8, uint8, int32, ... float, double, or all",
              [&](Text name, Text flag) {
                options.all_types = lower_case(name) == "all";
                if (!options.all_types)
                  options.type = row_named(std::span(kDataTypes).subspan(1), name, flag);
              });
  line.option("-o,--op", "NAME", "sum, prod, max, min, avg, mulsum, or all [sum]",
              [&](Text name, Text flag) {
                options.all_reductions = lower_case(name) == "all";
                if (!options.all_reductions)
                  options.reduction = row_named(kReductions, name, flag).id;
              });
  line.option("-r,--root", "RANK", "or all [0]", [&](Text rank, Text flag) {
    options.all_roots = lower_case(rank) == "all";
    if (!options.all_roots) options.root = parse_int(rank, flag, 0);
  });
  line.option("-a,--average", "K", "the time printed: 0 rank 0's, 1 mean, 2 least, 3 most [1]",
              [&](Text code, Text flag) {
                options.rank_time = static_cast<RankTime>(parse_int(code, flag, 0, 3));
              });
  line.option("-g,--ngpus", "K", "GPUs for each process [1]",
              [&](Text count, Text flag) { options.gpus = parse_int(count, flag, 1, 1024); });
  line.option("-G,--cudagraph", "K", "launches of a CUDA graph of the timed calls [0]",
              [&](Text count, Text flag) {
                options.graph_launches = parse_count(count, flag, 0, kMostCalls);
              });
  line.option("-t,--nthreads", "1", "", [](Text count, Text) {
    if (trim(count) != "1")
      throw usage_error("nccl-tests' -t may only be 1; use -g, or more ranks");
  });
}

void add_imb_flags(CommandLine& line, SweepOptions& options) {
  line.section("As in IMB");
  line.option("--npmin", "K", "ranks in the first sub-table, doubling up to all [2]",
              [&](Text count, Text flag) { options.fewest_processes = parse_int(count, flag, 1); });
  line.option("--msglog", "[A:]B", "sizes 0 and 2^A to 2^B [0:22]",
              [&](Text exponents, Text) { options.sizes = sizes_by_exponents(exponents); });
  line.option("--msglen", "FILE", "sizes, one on each line",
              [&](Text path, Text flag) { options.size_file = parse_path(path, flag); });
  line.option("--iter", "K[,MIB]", "most calls, and most data, at each size [1000,40]",
              [&](Text caps, Text flag) {
                const auto parts = split(caps, ',');
                if (parts.size() > 3) throw usage_error("{}: give at most three numbers", flag);
                options.repetitions.most = parse_count(parts[0], flag, 1, kMostCalls);
                if (parts.size() > 1)
                  options.repetitions.volume_bytes = parse_count(parts[1], flag, 1, INT_MAX) << 20;
                if (parts.size() > 2)
                  parse_count(parts[2], flag, 1, INT_MAX);  // for one-sided benchmarks only
              });
  line.option("--time", "S", "most time at each size [10]", [&](Text seconds, Text flag) {
    options.repetitions.seconds = parse_positive(seconds, flag);
  });
  line.option("--mem", "GIB", "most memory for a rank's buffers [what is available]",
              [&](Text gib, Text flag) {
                options.memory_limit_bytes = 0x1p30 * parse_positive(gib, flag);
              });
  line.option("--off_cache", "MIB[,LINE]", "slide the buffers past such a cache; -1 is 8,64",
              [&](Text cache, Text flag) {
                OffCache& off = options.off_cache.emplace();
                const auto comma = cache.find(',');
                if (cache.substr(0, comma) != "-1")
                  off.cache_mib = parse_positive(cache.substr(0, comma), flag);
                if (comma != std::string::npos)
                  off.line_bytes = parse_int(cache.substr(comma + 1), flag, 8, 1 << 20);
                if (off.line_bytes % 8 != 0)
                  throw usage_error("{}: a line must be a multiple of 8 bytes", flag);
              });
  line.option("--root_shift", "on|off", "move the root on with each call [off]",
              [&](Text value, Text flag) { options.root_shift = parse_switch(value, flag); });
  line.option("--sync", "on|off", "an untimed barrier after each call [on]",
              [&](Text value, Text flag) { options.sync = parse_switch(value, flag); });
}

void apply_defaults(const CommandLine& line, SweepOptions& options) {
  if (!line.given("--transport") && (line.given("-g,--ngpus") || line.given("-G,--cudagraph")))
    options.transport = "nccl";
  if (!line.given("--format"))
    options.format = options.transport == "nccl" ? Format::nccl : Format::imb;
  if (options.pairs) apply_pair_defaults(line, options);
  if (options.tensor_file) apply_replay_defaults(line, options);
  if (!options.tensor_file && !options.fusion_bytes.empty())
    throw usage_error("--fusion needs --tensors");
  const bool imb = options.format == Format::imb;
  if (!line.given("--timing")) options.timing = imb ? Timing::barrier : Timing::pipelined;

  const int size_sources =
      (options.range ? 1 : 0) + (options.size_file ? 1 : 0) + (options.sizes.empty() ? 0 : 1);
  if (size_sources > 1)
    throw usage_error("give the sizes in one way: -b and -e, -msglog, or -msglen");
  options.sizes_were_asked = size_sources > 0 || options.tensor_file;
  if (size_sources == 0 && imb) options.sizes = sizes_by_exponents("0:22");
  if (size_sources == 0 && !imb) options.range.emplace();
  if (options.range) options.sizes = sizes_in(*options.range);

  const bool imb_rule = line.given("--iter") || line.given("--time");
  if (imb_rule && options.iterations)
    throw usage_error("-n fixes the number of calls; leave out -iter and -time");
  if (!imb && !imb_rule) options.iterations = options.iterations.value_or(20);
  if (!imb) options.warmup_calls = options.warmup_calls.value_or(1);

  if (options.transport != "nccl" && (options.gpus > 1 || options.graph_launches > 0)) {
    throw usage_error("-g above 1 and -G need --transport nccl");
  }
  if (options.graph_launches > 0 && options.timing != Timing::pipelined)
    throw usage_error("-G needs --timing pipelined");
}

}  // namespace

std::optional<std::string> parse_sweep_flags(std::span<const std::string> arguments,
                                             std::optional<OperationId> only,
                                             SweepOptions& options) {
  if (only) options.operations = {&row_of(operations(), *only)};
  const std::string what(only ? options.operations.front()->name : "sweep");
  CommandLine line("nbodymark-" + what,
                   fmt::format("Times {} over a range of sizes, and checks the data.",
                               only ? what : "collectives"),
                   kExamples);
  if (!only) {
    line.positionals("OPERATION", list_names(operations()) + " [all]", [&](Text name, Text) {
      const Operation* operation = find_operation(name);
      if (operation == nullptr)
        throw usage_error("{} is not one of {}", quote_for_message(name), list_names(operations()));
      if (std::ranges::count(options.operations, operation) == 0)
        options.operations.push_back(operation);
    });
  }
  add_own_flags(line, options);
  add_nccl_flags(line, options);
  add_imb_flags(line, options);
  if (!only || only == OperationId::allreduce) add_replay_flags(line, options);
  if (auto text = line.parse(translate_peer_flags(arguments))) return text;
  apply_defaults(line, options);
  return std::nullopt;
}

}  // namespace nbodymark
