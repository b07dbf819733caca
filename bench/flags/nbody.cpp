#include "bench/flags/nbody.hpp"

#include <limits>

#include "nbodymark/core/command_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/nbody/precision.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr std::uint64_t kMostRepeats = 1'000'000'000'000;
constexpr double kLongestTrialSeconds = 1e6;

constexpr const char* kExamples =
    R"(Flags that end in ,... take a list, and the run is their product.

Examples:
  mpirun -n 4 nbodymark
  mpirun -n 8 nbodymark --backend mpi --ranks 1,2,4,8 -N 64K
  srun nbodymark --each host --backend cpu --kernel exact -N 16K
  nbodymark --backend cpu -N 1K:16K --precision fp64,fp32 --kernel symmetric,direct
  nbodymark --input stars.csv --softening 0 --steps 1000 --save-state end.csv

Exit codes: 0 all right, 1 the run failed, 2 bad usage or input, 3 a wrong result.)";

void add_sizes(Text range, Text flag, std::vector<std::size_t>& sizes) {
  const auto ends = split(range, ':');
  const std::uint64_t first = parse_size(ends.front(), flag);
  const std::uint64_t last = parse_size(ends.back(), flag);
  if (ends.size() > 2 || first < 2 || last < first) {
    throw usage_error("{}: {} is neither a number of bodies from 2 up nor a rising range a:b", flag,
                      quote_for_message(range));
  }
  for (std::uint64_t bodies = first; bodies <= last; bodies *= 2) sizes.push_back(bodies);
}

/// Nothing for `auto`.
template <class Id>
std::optional<Id> named_or_auto(std::span<const Named<Id>> table, Text name, Text flag) {
  std::vector<Named<std::optional<Id>>> choices{{std::nullopt, "auto"}};
  for (const auto& row : table) choices.push_back({row.id, row.name});
  return row_named(choices, name, flag).id;
}

void add_case_flags(CommandLine& line, NbodyOptions& options) {
  line.section("What to run");
  line.list("--backend", "NAME", "cpu, mpi, cuda, nccl, cuda-mpi [all that can run]",
            [&](Text name, Text) { options.backends.push_back(name); });
  line.list("-N,--sizes", "N", "bodies; a:b doubles from a to b [256:8192]",
            [&](Text range, Text flag) { add_sizes(range, flag, options.sizes); });
  line.list("--precision", "NAME", "fp64, fp32 [fp64]", [&](Text name, Text flag) {
    options.precisions.push_back(row_named(kPrecisions, name, flag).id);
  });
  line.list("--kernel", "NAME", "symmetric, direct, exact [auto]", [&](Text name, Text flag) {
    options.kernels.push_back(named_or_auto<ForceKernel>(kKernels, name, flag));
  });
  line.option("--variant", "NAME", "of the kernel, as --list prints them, or model [the fastest]",
              [&](Text name, Text) { options.variant = lower_case(trim(name)); });
  line.list("--exchange", "NAME", "ring, allgather [auto]", [&](Text name, Text flag) {
    options.exchanges.push_back(
        named_or_auto<ExchangeKind>(std::span(kExchanges).subspan(1), name, flag));
  });
  line.list("--ranks", "K", "run on the first K ranks [all]",
            [&](Text count, Text flag) { options.ranks.push_back(parse_int(count, flag, 1)); });
  line.list("--threads", "T", "per rank [OMP_NUM_THREADS, else the rank's cores]",
            [&](Text count, Text flag) {
              options.threads.push_back(parse_int(count, flag, 1, kMostThreads));
            });
  line.list("--isa", "NAME", "a SIMD target, as --list prints them [the best]",
            [&](Text name, Text) { options.isas.push_back(name); });
  line.option("--each", "host|rank", "independent copies at once, to find the slow or wrong one",
              [&](Text name, Text flag) { options.each = row_named(kEachChoices, name, flag).id; });
  line.flag("--list", "say what can run here, and why the rest cannot", options.list);
}

void add_trial_flags(CommandLine& line, NbodyOptions& options) {
  line.section("Trials");
  line.option("--trials", "K", "timed trials of each case [10]", [&](Text count, Text flag) {
    options.trials = parse_count(count, flag, 1, 1'000'000);
  });
  line.option("--warmup", "K", "untimed steps before each trial [3]", [&](Text count, Text flag) {
    options.warmup_steps = parse_count(count, flag, 0, kMostRepeats);
  });
  line.option("--seconds", "S", "length of a trial, calibrated for each case [0.5]",
              [&](Text seconds, Text flag) {
                options.trial_seconds = parse_positive(seconds, flag);
                if (options.trial_seconds > kLongestTrialSeconds) {
                  throw usage_error("{}: {} is past the limit of {}", flag, seconds,
                                    kLongestTrialSeconds);
                }
              });
  line.option("--steps", "K", "length of a trial in steps, instead", [&](Text count, Text flag) {
    options.steps = parse_count(count, flag, 1, kMostRepeats);
  });
}

void add_system_flags(CommandLine& line, NbodyOptions& options) {
  line.section("The system");
  line.option(
      "--integrator", "NAME",
      fmt::format("{} [{}]", list_names(integrators()), options.integrator.name),
      [&](Text name, Text flag) { options.integrator = row_named(integrators(), name, flag); });
  line.option("--dt", "X", "time step [0.001]",
              [&](Text value, Text flag) { options.physics.dt = parse_positive(value, flag); });
  line.option(
      "--softening", "X", "Plummer softening length, which may be 0 [0.01]",
      [&](Text value, Text flag) { options.physics.softening = parse_non_negative(value, flag); });
  line.option("--gravity", "X", "the gravitational constant [1]", [&](Text value, Text flag) {
    options.physics.gravity = parse_positive(value, flag);
  });
  line.option("--seed", "K", "of the Plummer sphere [1]", [&](Text seed, Text flag) {
    options.seed = parse_count(seed, flag, 0, std::numeric_limits<std::uint64_t>::max());
  });
  line.option("--input", "FILE", "a table of bodies, instead of the sphere",
              [&](Text path, Text flag) { options.input = parse_path(path, flag); });
  line.list("--columns", "NAME", "the file's columns, as in id,m,x,y,z,vx,vy,vz",
            [&](Text name, Text) { options.columns.push_back(name); });
}

void add_output_flags(CommandLine& line, NbodyOptions& options) {
  line.section("Results");
  add_session_flags(line, options.session, "--timeout");
  line.flag("--resume", "run only the trials that the CSV lacks", options.resume);
  line.option("--sysfs", "DIR", "where the power sensors are read [/sys]",
              [&](Text path, Text flag) {
                options.sysfs = parse_path(path, flag);
                if (!std::filesystem::is_directory(options.sysfs))
                  throw usage_error("{}: {} is not a folder", flag, path);
              });
  line.option("--save-state", "FILE", "write the bodies at the end of the last trial",
              [&](Text path, Text flag) {
                if (path == "-")
                  throw usage_error("{} -: stdout has the summary; name a file", flag);
                options.save_state = parse_path(path, flag);
              });
}

}  // namespace

std::optional<std::string> parse_nbody_flags(std::span<const std::string> arguments,
                                             NbodyOptions& options) {
  CommandLine line("nbodymark", "Times a direct n-body force kernel, and verifies every result.",
                   kExamples);
  add_case_flags(line, options);
  add_trial_flags(line, options);
  add_system_flags(line, options);
  add_output_flags(line, options);
  if (auto text = line.parse(arguments)) return text;

  if (options.steps && line.given("--seconds")) {
    throw usage_error("--seconds and --steps both set a trial's length; give one");
  }
  if (options.input && !options.sizes.empty()) {
    throw usage_error("--input sets the number of bodies; leave out -N");
  }
  if (!options.input && !options.columns.empty()) throw usage_error("--columns needs --input");
  return std::nullopt;
}

int nbody_main(int argc, char** argv, MakeBackends make_backends) {
  NbodyOptions options;
  return session_main(
      argc, argv, Threading::funneled,
      [&](std::span<const std::string> arguments) { return parse_nbody_flags(arguments, options); },
      options.session, [&](Session& session) { run_nbody(session, options, make_backends); });
}

}  // namespace nbodymark
