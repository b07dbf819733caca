// The command line of nbodymark-sweep and its kin, which take IMB's and nccl-tests' flags together,
// and of each of those tools alone.

#include <algorithm>

#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"
#include "src/sweep/frontends/dialect.hpp"
#include "src/sweep/frontends/osu/flags.hpp"
#include "src/sweep/frontends/tuning_flags.hpp"
#include "src/sweep/replay/replay.hpp"
#include "src/sweep/run/profiled_tasks.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr const char* kExamples = R"(IMB's flags take one dash or two.

Examples:
  mpirun -n 4 nbodymark-sweep -npmin 2 -msglog 0:22 Bcast Allgather Allreduce
  mpirun -n 4 nbodymark-allreduce --format nccl -b 8 -e 128M -f 2 -n 20 -w 5 -c 1
  mpirun -n 4 nbodymark-bcast --trials 5 --output bcast.csv --label before
  mpirun -n 4 nbodymark-sweep --pairs --output pairs.csv
  mpirun -n 4 nbodymark-sweep --tune=rules.txt Bcast Allreduce
  mpirun -n 2 nbodymark-sweep --format osu latency -m 8:1024 -i 1000

)";

constexpr std::string_view kDefaultOperations =
    "pingpong sendrecv exchange allreduce reduce reduce_scatter allgather gather scatter alltoall "
    "bcast barrier";

std::array<Dialect, 2> dialects() { return {nccl_dialect(), imb_dialect()}; }

std::optional<Dialect> dialect_of(std::string_view program) {
  for (const Dialect& dialect : dialects()) {
    if (!dialect.operations_of(program).empty()) return dialect;
  }
  return std::nullopt;
}

/// Gives IMB's one-dash words the two dashes that the parser needs.
std::vector<std::string> translate(const CommandLine& line,
                                   std::span<const std::string> arguments) {
  std::vector<std::string> translated;
  for (Text argument : arguments) {
    const bool is_text = !translated.empty() && takes_text(translated.back());
    const std::string word(is_text ? "" : split(argument, '=').front());
    translated.push_back(word == "-help" || line.has('-' + word) ? '-' + argument : argument);
  }
  return translated;
}

void add_mixing_flags(CommandLine& line, Choices& choices, std::string& format) {
  line.option("--format", "NAME",
              "use the table, defaults and timing of this tool: imb, nccl or osu [by transport]",
              [&](Text name, Text flag) { format = word_named("imb nccl osu", name, flag); });
  line.option("--timing", "NAME",
              "the timing method: barrier (IMB's) or pipelined (nccl-tests') [by format]",
              [&](Text name, Text flag) {
                choices.method.timing = word_named("barrier pipelined", name, flag);
              });
  line.flag("--pairs", "time every pair of hosts, and name a slow host or link", choices.pairs);
}

void add_replay_flags(CommandLine& line, Choices& choices) {
  line.section("Replaying a training step");
  line.option("--tensors", "FILE", "a file of the gradients' sizes in bytes, one on each line",
              [&](Text path, Text flag) { choices.replay = Replay{parse_path(path, flag)}; });
  line.list("--fusion", "SIZE", "Horovod's fusion threshold; 0 turns fusion off [128M]",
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
  const std::vector allreduce{operation_named("allreduce")};
  if (choices.operations.empty()) choices.operations = allreduce;
  if (choices.operations != allreduce)
    throw usage_error("--tensors replays only Allreduce; leave out the other operations");
  Method& method = choices.method;
  if (size_sources(choices) > 0 || !format.empty() || method.graph_launches > 0) {
    throw usage_error(
        "--tensors sets the sizes and the table; leave out other sizes, --format and -G");
  }
  format = "imb";
  if (choices.backend.transport == TransportKind::nccl)
    choices.variants.fewest_processes = choices.variants.fewest_processes.value_or(INT_MAX);
  if (choices.replay->fusion_bytes.empty()) choices.replay->fusion_bytes = {128 << 20};
  if (!choices.has_repetition_rule) method.iterations = method.iterations.value_or(20);
  method.warmup_calls = method.warmup_calls.value_or(2);
}

/// One small and one large message tell a link's latency from its bandwidth.
void apply_pair_defaults(const CommandLine& line, Choices& choices) {
  const TransportKind transport = choices.backend.transport;
  if (choices.replay || choices.backend.gpus > 1 || choices.variants.fewest_processes ||
      choices.variants.uses_all_ranks || choices.map)
    throw usage_error(
        "--pairs runs on two ranks at a time; leave out --tensors, -npmin, groups, -map and -g "
        "above 1");
  if (choices.operations.empty())
    choices.operations = {
        operation_named(transport == TransportKind::nccl ? "sendrecv" : "pingpong")};
  if (size_sources(choices) == 0)
    choices.sizes.bytes = {8, transport == TransportKind::mpi ? 1U << 20 : 32U << 20};
  if (!line.given("--time")) choices.method.repetitions.seconds = 0.5;
}

void apply_profile_defaults(const CommandLine& line, Choices& choices, const std::string& format) {
  if (size_sources(choices) > 0 || !format.empty() || choices.pairs || choices.replay ||
      choices.variants.fewest_processes || choices.variants.uses_all_ranks ||
      choices.backend.transport == TransportKind::nccl)
    throw usage_error(
        "--profile sets the sizes and the ranks of MPI's calls. Leave out other sizes, -npmin, "
        "groups, --format, --pairs, --tensors and NCCL");
  // A prediction rests on medians, and an application may have many sizes.
  if (!line.given("--trials")) choices.trials = 3;
  if (!line.given("--time")) choices.method.repetitions.seconds = 0.05;
}

void refuse_conflicts(const Choices& choices, const Dialect& dialect) {
  const Method& method = choices.method;
  if (choices.backend.transport != TransportKind::nccl &&
      (choices.backend.gpus > 1 || method.graph_launches > 0 ||
       method.registration != Registration::none))
    throw usage_error("-g and -t above 1, -G and -R need --transport nccl");
  if (method.threads > 1 &&
      (method.timing != "pipelined" || method.graph_launches > 0 || choices.blocking > 0 ||
       choices.replay || choices.compares_candidates()))
    throw usage_error(
        "-t above 1 cannot go with -G, -z, --tensors, tuning or barrier timing; use -g for the "
        "GPUs");
  if (method.registration != Registration::none &&
      (choices.replay || choices.compares_candidates()))
    throw usage_error("-R cannot go with --tensors, --tune or --guidelines");
  if (method.timing != "pipelined" &&
      (method.graph_launches > 0 || choices.blocking > 0 || method.batch_calls > 1))
    throw usage_error("-G, and nccl-tests' -z and -m, need --timing pipelined");
  if (method.graph_launches > 0 && choices.blocking > 0)
    throw usage_error("a CUDA graph cannot wait for its calls; leave out -G or -z");
  if ((dialect.name != "nccl" || choices.pairs) &&
      (choices.json_file || choices.least_bus_gbs || choices.sizes.cycles != 1))
    throw usage_error("-J, -N and NCCL_TESTS_MIN_BW need nccl-tests' table, --format nccl");
}

Dialect apply_defaults(const CommandLine& line, Choices& choices, std::string format) {
  const auto given = [&](std::string_view names) { return line.has(names) && line.given(names); };
  TransportKind& transport = choices.backend.transport;
  if (!given("--transport") && format == "nccl" && !choices.peer_name.empty())
    transport = TransportKind::nccl;
  if (!given("--transport") &&
      (given("-g,--ngpus") || given("-G,--cudagraph") || choices.backend.gpus > 1))
    transport = TransportKind::nccl;
  choices.backend.may_be_meant_for_gpus = transport == TransportKind::mpi &&
                                          !given("--transport") &&
                                          (given("-b,--minbytes") || given("-e,--maxbytes"));
  if (given("-i,--stepbytes") && !given("-b,--minbytes") && !given("-e,--maxbytes"))
    choices.notes.emplace_back(
        "-i is nccl-tests' step between sizes, and there is one size; OSU's -i needs --format osu");
  choices.has_repetition_rule = given("--iter") || given("--time") || given("--iter_policy");
  if (choices.profile_file) apply_profile_defaults(line, choices, format);
  if (choices.compares_candidates()) apply_tuning_defaults(line, choices, format);
  if (choices.pairs) apply_pair_defaults(line, choices);
  if (choices.replay) apply_replay_defaults(choices, format);
  if (size_sources(choices) > 1 || (given("--msglog") && given("--msgsize")))
    throw usage_error("give the sizes in one way: -b and -e, -msglog, -msgsize or -msglen");
  if (choices.has_repetition_rule && choices.method.iterations)
    throw usage_error("-n fixes the number of calls; leave out -iter and -time");
  choices.sizes.must_fit = size_sources(choices) > 0 || choices.replay;

  if (format.empty()) format = transport == TransportKind::nccl ? "nccl" : "imb";
  const Dialect dialect = row_named(dialects(), format, "--format");
  dialect.apply_defaults(choices);
  if (!choices.zero_size && !given("--msgsize") && !choices.range)
    std::erase(choices.sizes.bytes, 0U);
  if (choices.range) choices.sizes.bytes = sizes_in(*choices.range);
  // The peers cut a range to fit.
  if (!choices.peer_name.empty()) choices.sizes.must_fit = false;
  refuse_conflicts(choices, dialect);
  return dialect;
}

/// The included operations, and then the named or default ones, less the excluded ones.
std::vector<Chosen> operations_to_run(const Choices& choices, std::string_view default_names) {
  std::vector<Chosen> listed = choices.included;
  std::ranges::copy(choices.operations, std::back_inserter(listed));
  for (const std::string_view name : split(default_names, ' ')) {
    if (choices.operations.empty()) listed.push_back(operation_named(name));
  }
  std::vector<Chosen> kept;
  for (const Chosen& chosen : listed) {
    if (std::ranges::count(kept, chosen) + std::ranges::count(choices.excluded, chosen) == 0)
      kept.push_back(chosen);
  }
  if (kept.empty()) throw usage_error("-exclude leaves nothing to run; exclude fewer benchmarks");
  return kept;
}

/// `peer` is the one dialect of a peer's program. Our own programs speak both.
std::optional<std::string> parse_dialects(const std::optional<Dialect>& peer,
                                          std::span<const std::string> arguments,
                                          std::string_view only, SweepRequest& request) {
  const std::string_view default_names =
      peer ? peer->operations_of(only) : (only.empty() ? kDefaultOperations : only);
  const bool runs_one = default_names.find(' ') == std::string_view::npos;
  Choices choices;
  if (peer) choices.peer_name = only;
  std::string format(peer ? peer->name : "");
  CommandLine line(
      peer ? choices.peer_name : fmt::format("nbodymark-{}", only.empty() ? "sweep" : only),
      fmt::format("{} {} over a range of sizes, and checks the data.",
                  peer ? "nbodymark times" : "Times", runs_one ? default_names : "collectives"),
      std::string(peer ? "" : kExamples) + kExitCodes);
  if (runs_one) {
    choices.operations = {operation_named(default_names)};
  } else {
    line.positionals("OPERATION", list_names(operations()), [&](Text names, Text) {
      for (const std::string_view name : split(names, ','))
        choices.operations.push_back(operation_named(name));
    });
  }
  add_own_flags(line, choices, format == "imb" ? "--timeout" : "-T,--timeout");
  if (!peer) add_mixing_flags(line, choices, format);
  const std::vector spoken = peer ? std::vector{*peer} : std::vector{nccl_dialect(), imb_dialect()};
  for (const Dialect& dialect : spoken) {
    refuse_unsupported(arguments, dialect.tool, dialect.unsupported_flags);
    dialect.add_flags(line, choices);
  }
  if (only.empty() || only == "allreduce") add_replay_flags(line, choices);
  if (!peer) add_tuning_flags(line, choices);
  if (only.empty()) {
    line.option("--profile", "FILE",
                "time only the operations, ranks and sizes of a profiled application",
                [&](Text path, Text flag) { choices.profile_file = parse_path(path, flag); });
  }
  if (auto text = line.parse(translate(line, arguments))) return text;

  for (const Dialect& dialect : spoken) dialect.settle(choices);
  const Dialect dialect = apply_defaults(line, choices, format);
  choices.tasks_were_named = !choices.operations.empty();
  const std::string profiled = choices.profile_file ? profiled_operations() : "";
  for (const Chosen& chosen :
       operations_to_run(choices, choices.compares_candidates()
                                      ? default_tuning_operations(choices)
                                      : (profiled.empty() ? default_names : profiled))) {
    for (const Chosen& mode : modes_of(chosen, choices.peer_name))
      choices.tasks.push_back(dialect.task_for(mode, choices));
  }
  if (choices.compares_candidates()) settle_tuning(line, choices);
  request = static_cast<const SweepRequest&>(choices);
  if (choices.replay) request.mode = *choices.replay;
  if (choices.pairs) request.mode = AllPairs{};
  if (choices.guidelines) request.mode = GuidelineCheck{};
  if (choices.tuning_file) request.mode = TuningRequest{*choices.tuning_file};
  request.make_table = [choices, dialect](const RunDescription& run) {
    return choices.replay ? make_step_table(run) : dialect.make_table(choices, run);
  };
  return std::nullopt;
}

}  // namespace

bool is_peer_name(std::string_view program) {
  return program.starts_with("osu_") || dialect_of(program);
}

std::optional<std::string> parse_sweep_flags(std::span<const std::string> arguments,
                                             std::string_view only, SweepRequest& request) {
  return as_osu_call(arguments, only) ? parse_osu_flags(arguments, only, request)
                                      : parse_dialects(dialect_of(only), arguments, only, request);
}

}  // namespace nbodymark
