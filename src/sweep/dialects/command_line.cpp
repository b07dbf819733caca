// The command line of nbodymark-sweep and its kin, which take IMB's and nccl-tests' flags together.

#include <unistd.h>

#include <algorithm>

#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"
#include "src/sweep/dialects/dialect.hpp"
#include "src/sweep/replay/replay.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr const char* kExamples = R"(IMB's flags take one dash or two.

Examples:
  mpirun -n 4 nbodymark-sweep -npmin 2 -msglog 0:22 Bcast Allgather Allreduce
  mpirun -n 4 nbodymark-allreduce --format nccl -b 8 -e 128M -f 2 -n 20 -w 5 -c 1
  mpirun -n 4 nbodymark-bcast --trials 5 --output bcast.csv --label before
  mpirun -n 4 nbodymark-sweep --pairs --output pairs.csv

Exit codes: 0 all right, 1 the run failed, 2 bad usage or input, 3 wrong data.)";

constexpr std::string_view kUsualOperations =
    "pingpong sendrecv exchange allreduce reduce reduce_scatter allgather gather scatter alltoall "
    "bcast barrier";

std::array<Dialect, 2> dialects() { return {nccl_dialect(), imb_dialect()}; }

/// Gives one-dash words the two dashes that the parser needs, and refuses by name what is not
/// supported.
std::vector<std::string> translate(const CommandLine& line,
                                   std::span<const std::string> arguments) {
  std::vector<std::string> translated;
  for (Text argument : arguments) {
    const bool is_text =
        !translated.empty() && is_among(translated.back(), "--label --output --msglen --tensors");
    const std::string word(is_text ? "" : split(argument, '=').front());
    for (const Dialect& dialect : dialects()) {
      if (is_among(word, dialect.unsupported_flags))
        throw usage_error("{} {} is not supported; see --help", dialect.tool, word);
    }
    const bool is_word = word == "-help" || line.heading_of('-' + word) == "As in IMB";
    translated.push_back(is_word ? '-' + argument : argument);
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=').front();
    if (name.starts_with("NCCL_TESTS_") &&
        !is_among(name, "NCCL_TESTS_VERSION NCCL_TESTS_HOME NCCL_TESTS_PATH NCCL_TESTS_DIR"))
      throw usage_error("nccl-tests' variable {} is not supported; unset it", name);
  }
  return translated;
}

void add_own_flags(CommandLine& line, Choices& choices, std::string& format) {
  line.option("--transport", "NAME", "mpi, cuda-mpi, nccl [mpi; nccl with -g or -G]",
              [&](Text name, Text flag) {
                choices.fabric.transport = word_named("mpi cuda-mpi nccl", name, flag);
              });
  line.option("--format", "NAME",
              "imb or nccl: that tool's table, defaults and timing [by transport]",
              [&](Text name, Text flag) { format = word_named("imb nccl", name, flag); });
  line.option("--timing", "NAME", "barrier (IMB's) or pipelined (nccl-tests') [by format]",
              [&](Text name, Text flag) {
                choices.method.timing = word_named("barrier pipelined", name, flag);
              });
  line.flag("--pairs", "time every pair of hosts, and name a slow host or link", choices.pairs);
  line.option("--trials", "K", "repeats of the whole sweep [1]", [&](Text count, Text flag) {
    choices.trials = parse_count(count, flag, 1, 1'000'000);
  });
  add_session_flags(line, choices.session, "-T,--timeout");
}

void add_replay_flags(CommandLine& line, Choices& choices) {
  line.section("Replaying a training step");
  line.option("--tensors", "FILE", "the gradients' sizes in bytes, one on each line",
              [&](Text path, Text flag) { choices.replay = Replay{parse_path(path, flag)}; });
  line.list("--fusion", "SIZE", "Horovod's fusion threshold; 0 is none [128M]",
            [&](Text size, Text flag) {
              if (!choices.replay) throw usage_error("--fusion needs --tensors");
              choices.replay->fusion_bytes.push_back(parse_size(size, flag));
            });
}

int size_sources(const Choices& choices) {
  return (choices.range ? 1 : 0) + (choices.sizes.file ? 1 : 0) +
         (choices.sizes.bytes.empty() ? 0 : 1);
}

/// A step is one out-of-place allreduce of all the tensors, which is sized and timed as IMB would.
void apply_replay_defaults(Choices& choices, std::string& format) {
  const std::vector allreduce{find_operation("allreduce")};
  if (choices.operations.empty()) choices.operations = allreduce;
  if (choices.operations != allreduce) throw usage_error("--tensors replays Allreduce alone");
  Method& method = choices.method;
  if (size_sources(choices) > 0 || !format.empty() || method.graph_launches > 0) {
    throw usage_error(
        "--tensors sets the sizes and the table; leave out other sizes, --format and -G");
  }
  format = "imb";
  if (choices.fabric.transport == "nccl")
    choices.variants.fewest_processes = choices.variants.fewest_processes.value_or(INT_MAX);
  if (choices.replay->fusion_bytes.empty()) choices.replay->fusion_bytes = {128 << 20};
  if (!choices.has_repetition_rule) method.iterations = method.iterations.value_or(20);
  method.warmup_calls = method.warmup_calls.value_or(2);
}

/// One small and one large message tell a link's latency from its bandwidth.
void apply_pair_defaults(const CommandLine& line, Choices& choices) {
  const auto& [transport, gpus] = choices.fabric;
  if (choices.replay || gpus > 1 || choices.variants.fewest_processes)
    throw usage_error(
        "--pairs runs on two ranks at a time; leave out --tensors, -npmin and -g above 1");
  if (choices.operations.empty())
    choices.operations = {find_operation(transport == "nccl" ? "sendrecv" : "pingpong")};
  if (size_sources(choices) == 0)
    choices.sizes.bytes = {8, transport == "mpi" ? 1U << 20 : 32U << 20};
  if (!line.given("--time")) choices.method.repetitions.seconds = 0.5;
}

Dialect apply_defaults(const CommandLine& line, Choices& choices, std::string format) {
  std::string& transport = choices.fabric.transport;
  if (!line.given("--transport") && (line.given("-g,--ngpus") || line.given("-G,--cudagraph")))
    transport = "nccl";
  choices.has_repetition_rule = line.given("--iter") || line.given("--time");
  if (choices.pairs) apply_pair_defaults(line, choices);
  if (choices.replay) apply_replay_defaults(choices, format);
  if (size_sources(choices) > 1)
    throw usage_error("give the sizes in one way: -b and -e, -msglog, or -msglen");
  if (choices.has_repetition_rule && choices.method.iterations)
    throw usage_error("-n fixes the number of calls; leave out -iter and -time");
  choices.sizes.must_fit = size_sources(choices) > 0 || choices.replay;

  if (format.empty()) format = transport == "nccl" ? "nccl" : "imb";
  const Dialect dialect = row_named(dialects(), format, "--format");
  dialect.apply_defaults(choices);
  if (choices.range) choices.sizes.bytes = sizes_in(*choices.range);
  if (transport != "nccl" && (choices.fabric.gpus > 1 || choices.method.graph_launches > 0))
    throw usage_error("-g above 1 and -G need --transport nccl");
  if (choices.method.graph_launches > 0 && choices.method.timing != "pipelined")
    throw usage_error("-G needs --timing pipelined");
  return dialect;
}

}  // namespace

Method method_for(const Operation& operation, const Choices& choices) {
  Method method = choices.method;
  const bool pipelined = method.timing == "pipelined";
  method.clocks_each_call = !pipelined && operation.imb_messages == 0 && operation.moves_data();
  method.barriers = choices.sync ? 1 : 0;
  method.samples_calls = !pipelined && (choices.session.output || choices.pairs);
  method.slides_by_message = pipelined;

  std::vector<std::string>& options = method.options;
  if (choices.fabric.gpus > 1) options.push_back(fmt::format("gpus={}", choices.fabric.gpus));
  if (method.graph_launches > 0) options.push_back(fmt::format("graph={}", method.graph_launches));
  if (const auto& off = method.off_cache)
    options.push_back(fmt::format("off_cache={}:{}", off->cache_mib, off->line_bytes));
  if (method.root_shift && operation.rooted) options.emplace_back("root_shift");
  if (!choices.sync && !pipelined) options.emplace_back("sync=off");
  return method;
}

std::optional<std::string> parse_sweep_flags(std::span<const std::string> arguments,
                                             std::string_view only, SweepRequest& request) {
  Choices choices;
  std::string format;
  CommandLine line(fmt::format("nbodymark-{}", only.empty() ? "sweep" : only),
                   fmt::format("Times {} over a range of sizes, and checks the data.",
                               only.empty() ? "collectives" : only),
                   kExamples);
  const auto add_operation = [&](std::string_view name, std::string_view /*flag*/) {
    const Operation* operation = find_operation(name);
    if (operation == nullptr)
      throw usage_error("{} is not one of {}", quote_for_message(name), list_names(operations()));
    if (std::ranges::count(choices.operations, operation) == 0)
      choices.operations.push_back(operation);
  };
  if (only.empty()) line.positionals("OPERATION", list_names(operations()), add_operation);
  if (!only.empty()) add_operation(only, "");
  add_own_flags(line, choices, format);
  for (const Dialect& dialect : dialects()) dialect.add_flags(line, choices);
  if (only.empty() || only == "allreduce") add_replay_flags(line, choices);
  if (auto text = line.parse(translate(line, arguments))) return text;

  const Dialect dialect = apply_defaults(line, choices, format);
  choices.tasks_were_named = !choices.operations.empty();
  for (const std::string_view name : split(kUsualOperations, ' ')) {
    if (!choices.tasks_were_named) add_operation(name, "");
  }
  for (const Operation* operation : choices.operations)
    choices.tasks.push_back(dialect.task_for(*operation, choices));
  request = static_cast<const SweepRequest&>(choices);
  request.make_table = [choices, dialect](const Launch& launch) {
    return choices.replay ? make_step_table(launch) : dialect.make_table(choices, launch);
  };
  return std::nullopt;
}

}  // namespace nbodymark
