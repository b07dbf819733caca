#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"
#include "src/sweep/frontends/nccl/table.hpp"
#include "src/sweep/frontends/nccl/variables.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

std::string_view operations_of(std::string_view program) {
  for (const Operation& operation : operations()) {
    const std::string name = fmt::format("{}_perf", operation.nccl_name);
    if (!operation.nccl_name.empty() && (program == name || program == name + "_mpi"))
      return operation.name;
  }
  return "";
}

void add_loop_flags(CommandLine& line, Choices& choices) {
  line.option("-m,--agg_iters", "K", "calls that each iteration makes as one group [1]",
              [&](Text count, Text flag) {
                choices.method.batch_calls = parse_count(count, flag, 1, kMostCalls);
              });
  line.option("-N,--run_cycles", "K", "passes through all the sizes; 0 repeats forever [1]",
              [&](Text count, Text flag) {
                choices.sizes.cycles = parse_count(count, flag, 0, 1'000'000);
                if (choices.sizes.cycles == 0) choices.sizes.cycles = kEndless;
              });
  line.option("-z,--blocking", "K",
              "block after each call: 1 waits and runs a barrier, 2 only waits, 3 is 1 with the "
              "barrier untimed [0]",
              [&](Text mode, Text flag) { choices.blocking = parse_int(mode, flag, 0, 3); });
  line.option("-J,--output_file", "FILE.json", "also write the table to this JSON file",
              [&](Text path, Text flag) {
                if (!path.ends_with(".json"))
                  throw usage_error("{}: {} does not end in .json", flag, quote_for_message(path));
                choices.json_file = path;
              });
  line.option(
      "-t,--nthreads", "K", "threads in each process, with -g GPUs each [1]",
      [&](Text count, Text flag) { choices.method.threads = parse_int(count, flag, 1, 256); });
  line.option(
      "-R,--local_register", "K", "register the buffers: 1 locally, 2 as symmetric windows [0]",
      [&](Text kind, Text flag) {
        choices.method.registration = static_cast<Registration>(parse_int(kind, flag, 0, 2));
      });
  // -p changes only how the communicators are made, which is not timed.
  static constexpr auto kFixed = std::to_array<FixedFlag>({{"-p,--parallel_init", "0 1"},
                                                           {"-C,--report_cputime", "0"},
                                                           {"-S,--report_timestamps", "0"},
                                                           {"-M,--memory", "0"},
                                                           {"-y,--stream_null", "0"},
                                                           {"-x,--cta_policy", "0"},
                                                           {"-D,--device_implementation", "0"},
                                                           {"-V,--device_cta_count", "16"},
                                                           {"-u,--unalign", "0"},
                                                           {"-I,--per_iter_timing", "0"},
                                                           {"-K,--per_iter_skip", "0"}});
  add_fixed_flags(line, "nccl-tests'", kFixed);
}

void add_flags(CommandLine& line, Choices& choices) {
  line.section("As in nccl-tests");
  const auto range = [&choices]() -> SizeRange& {
    return choices.range ? *choices.range : choices.range.emplace();
  };
  line.option("-b,--minbytes", "SIZE", "the first message size [32M]",
              [=](Text size, Text flag) { range().first_bytes = parse_size(size, flag); });
  line.option("-e,--maxbytes", "SIZE", "the last message size [32M]",
              [=](Text size, Text flag) { range().last_bytes = parse_size(size, flag); });
  line.option("-i,--stepbytes", "SIZE", "the increment between sizes [1M]",
              [=](Text size, Text flag) { range().step_bytes = parse_size(size, flag); });
  line.option("-f,--stepfactor", "K", "the factor between sizes, instead of an increment",
              [=](Text factor, Text flag) { range().factor = parse_int(factor, flag, 1); });
  line.option("-n,--iters", "K", "timed calls at each size [20]", [&](Text count, Text flag) {
    choices.method.iterations = parse_count(count, flag, 1, kMostCalls);
  });
  line.option("-w,--warmup_iters", "K", "untimed warm-up calls [1]", [&](Text count, Text flag) {
    choices.method.warmup_calls = parse_count(count, flag, 0, kMostCalls);
  });
  line.option("-c,--check", "K", "checked calls at each size [1]", [&](Text count, Text flag) {
    choices.method.check_passes = parse_count(count, flag, 0, kMostCalls);
  });
  line.option("-d,--datatype", "NAME",
              "the datatype: int8, uint8, int32, ... float, double, or all",
              [&](Text name, Text flag) {
                const auto types = std::span(kDataTypes).subspan(1);
                choices.types.assign(types.begin(), types.end());
                if (lower_case(name) != "all") choices.types = {row_named(types, name, flag)};
              });
  line.option("-o,--op", "NAME", "the reduction: sum, prod, max, min, avg, mulsum, or all [sum]",
              [&](Text name, Text flag) {
                std::vector<Reduction>& chosen = choices.variants.reductions = {};
                for (const NamedReduction& reduction : kReductions) chosen.push_back(reduction.id);
                if (lower_case(name) != "all") chosen = {row_named(kReductions, name, flag).id};
              });
  line.option("-r,--root", "RANK", "the root rank, or all [0]", [&](Text rank, Text flag) {
    choices.variants.all_roots = lower_case(rank) == "all";
    if (!choices.variants.all_roots) choices.variants.root = parse_int(rank, flag, 0);
  });
  line.option(
      "-a,--average", "K",
      "the time to print: 0 rank 0's, 1 the mean over ranks, 2 the minimum, 3 the maximum [1]",
      [&](Text code, Text flag) {
        choices.rank_time = static_cast<RankTime>(parse_int(code, flag, 0, 3));
      });
  line.option("-g,--ngpus", "K", "GPUs for each process [1]", [&](Text count, Text flag) {
    choices.backend.gpus = parse_int(count, flag, 1, 1024);
  });
  line.option("-G,--cudagraph", "K",
              "capture the timed calls in a CUDA graph, and launch it K times [0]",
              [&](Text count, Text flag) {
                choices.method.graph_launches = parse_count(count, flag, 0, kMostCalls);
              });
  add_loop_flags(line, choices);
}

void apply_defaults(Choices& choices) {
  Method& method = choices.method;
  if (method.timing.empty()) method.timing = "pipelined";
  if (!choices.sizes.must_fit) choices.range.emplace();
  if (!choices.has_repetition_rule) method.iterations = method.iterations.value_or(20);
  method.warmup_calls = method.warmup_calls.value_or(1);
  method.in_place = {false, true};
}

/// The total over the ranks. Blocks are rounded down to 16 bytes, and a size may come twice.
std::optional<Size> size_for(const Series& series, std::uint64_t bytes) {
  constexpr std::size_t kAlignmentBytes = 16;
  if (series.operation->has_block_per_rank())
    bytes = bytes / series.ranks / kAlignmentBytes * kAlignmentBytes;
  Size size{bytes / series.type.bytes};
  size.named_bytes = series.total_bytes(size);
  return size;
}

Task task_for(const Chosen& chosen, const Choices& choices) {
  Method method = method_for(chosen, choices);
  if (chosen.operation->name == "alltoallv") {
    method.spread = choices.spread;
    method.options.set(Option::spread, method.spread);
    // In place, MPI needs each pair of ranks to send each other the same amount.
    if (method.spread > 0 && choices.backend.transport != TransportKind::nccl)
      method.in_place = {false};
  }
  return {chosen.operation, method, size_for, choices.types_for(*chosen.operation, TypeId::fp32)};
}

void settle(Choices& choices) {
  choices.backend.gpus *= choices.method.threads;
  read_nccl_variables(choices);
}

}  // namespace

const Dialect& nccl_dialect() {
  static constexpr Dialect kDialect{"nccl",         "",        "nccl-tests'",
                                    operations_of,  add_flags, settle,
                                    apply_defaults, task_for,  make_nccl_table};
  return kDialect;
}

}  // namespace nbodymark
