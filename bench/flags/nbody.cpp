#include "bench/flags/nbody.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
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
  mpirun -n 8 nbodymark --scaling strong,weak -N 16K
  srun nbodymark --each host --backend cpu --kernel exact -N 16K
  nbodymark --backend cpu -N 1K:16K --precision fp64,fp32 --kernel symmetric,direct
  nbodymark --input stars.csv --steps 1000 --snapshots orbits.csv

Exit codes: 0 success, 1 the run failed, 2 bad usage or input, 3 a wrong result or a slow copy.)";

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

void set_time_step(Text written, Text flag, NbodyOptions& options) {
  const std::string_view text = trim(written);
  double& dt = options.physics.dt;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), dt);
  options.dt_unit = trim(text.substr(end - text.data()));
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (error != std::errc() || !std::isfinite(dt) || dt == 0 ||
      !std::ranges::all_of(options.dt_unit, is_letter))
    throw usage_error("{}: {} is not a finite number other than 0", flag, quote_for_message(text));
}

void add_case_flags(CommandLine& line, NbodyOptions& options) {
  line.section("What to run");
  line.list("--backend", "NAME",
            "the backends to run: cpu, mpi, cuda, nccl, cuda-mpi [all that can run]",
            [&](Text name, Text) { options.backends.push_back(name); });
  line.list("-N,--sizes", "N",
            "the numbers of bodies; a:b doubles from a to b [256:8192; 8192 with --scaling]",
            [&](Text range, Text flag) { add_sizes(range, flag, options.sizes); });
  line.list("--scaling", "NAME",
            "run a strong or weak scaling study on 1, 2, 4... ranks (threads for the cpu backend)",
            [&](Text name, Text flag) {
              options.scalings.push_back(row_named(kScalingKinds, name, flag).id);
            });
  line.list("--precision", "NAME", "the floating-point precision: fp64, fp32 [fp64]",
            [&](Text name, Text flag) {
              options.precisions.push_back(row_named(kPrecisions, name, flag).id);
            });
  line.list("--kernel", "NAME",
            "the force kernel: symmetric, direct, exact [auto: symmetric, or on a GPU the faster]",
            [&](Text name, Text flag) {
              options.kernels.push_back(named_or_auto<ForceKernel>(kKernels, name, flag));
            });
  line.option(
      "--variant", "NAME",
      "the kernel variant: a name from --list, or model to choose without timing [the fastest]",
      [&](Text name, Text) { options.variant = lower_case(trim(name)); });
  line.list("--exchange", "NAME", "how ranks exchange bodies: ring, allgather [auto: ring]",
            [&](Text name, Text flag) {
              options.exchanges.push_back(
                  named_or_auto<ExchangeKind>(std::span(kExchanges).subspan(1), name, flag));
            });
  line.list("--ranks", "K", "run on the first K ranks [all]",
            [&](Text count, Text flag) { options.ranks.push_back(parse_int(count, flag, 1)); });
  line.list("--threads", "T",
            "threads per rank [OMP_NUM_THREADS, else the rank's cores, or fewer at small N]",
            [&](Text count, Text flag) {
              options.threads.push_back(parse_int(count, flag, 1, kMostThreads));
            });
  line.list("--isa", "NAME", "the SIMD target: a name from --list [the best]",
            [&](Text name, Text) { options.isas.push_back(name); });
  line.option("--each", "host|rank",
              "run an independent copy on each host or rank, to find a slow or faulty one",
              [&](Text name, Text flag) { options.each = row_named(kEachChoices, name, flag).id; });
  line.flag("--list", "say what can run here, and why the rest cannot", options.list);
}

void add_trial_flags(CommandLine& line, NbodyOptions& options) {
  line.section("Trials");
  line.option(
      "--trials", "K", "timed trials of each case [10; 1 with --save-state or --snapshots]",
      [&](Text count, Text flag) { options.trials = parse_count(count, flag, 1, 1'000'000); });
  line.option("--warmup", "K", "untimed steps before each trial [3]", [&](Text count, Text flag) {
    options.warmup_steps = parse_count(count, flag, 0, kMostRepeats);
  });
  line.option("--seconds", "S", "length of a trial, calibrated for each case [0.5]",
              [&](Text seconds, Text flag) {
                options.trial_seconds = parse_positive(seconds, flag);
                if (options.trial_seconds > kLongestTrialSeconds) {
                  throw usage_error("{}: {} is above the limit of {}", flag, seconds,
                                    kLongestTrialSeconds);
                }
              });
  line.option(
      "--steps", "K", "length of a trial in steps, instead of --seconds",
      [&](Text count, Text flag) { options.steps = parse_count(count, flag, 1, kMostRepeats); });
}

void add_system_flags(CommandLine& line, NbodyOptions& options) {
  line.section("The system");
  line.option(
      "--integrator", "NAME",
      fmt::format("{} [{}]", list_names(integrators()), options.integrator.name),
      [&](Text name, Text flag) { options.integrator = row_named(integrators(), name, flag); });
  line.option("--dt", "X", "time step, which may be negative, or have a unit as in 0.5day [0.001]",
              [&](Text value, Text flag) { set_time_step(value, flag, options); });
  line.option(
      "--softening", "X", "Plummer softening length [0 with --input, else 0.01]",
      [&](Text value, Text flag) { options.physics.softening = parse_non_negative(value, flag); });
  line.option(
      "--gravity", "X", "the gravitational constant [from the file's units, else 1]",
      [&](Text value, Text flag) { options.physics.gravity = parse_positive(value, flag); });
  line.option("--max-drift", "X",
              fmt::format("the relative energy error that fails a trial [{}; none for the default "
                          "benchmark]",
                          kDefaultMaxDrift),
              [&](Text value, Text flag) { options.max_drift = parse_positive(value, flag); });
  line.option(
      "--seed", "K", "the random seed of the Plummer sphere [1]", [&](Text seed, Text flag) {
        options.seed = parse_count(seed, flag, 0, std::numeric_limits<std::uint64_t>::max());
      });
  line.option("--input", "FILE",
              "read the bodies from this table, instead of generating a Plummer sphere",
              [&](Text path, Text flag) { options.input = parse_path(path, flag); });
  line.list("--columns", "NAME", "the columns of the --input file, as in id,m,x,y,z,vx,vy,vz",
            [&](Text name, Text) { options.columns.push_back(name); });
}

std::filesystem::path parse_file(Text path, Text flag) {
  if (path == "-")
    throw usage_error("{} cannot be -, because the summary goes to stdout; name a file", flag);
  return parse_path(path, flag);
}

void add_output_flags(CommandLine& line, NbodyOptions& options) {
  line.section("Results");
  add_session_flags(line, options.session, "--timeout");
  line.flag("--resume", "run only the trials that the CSV lacks", options.resume);
  line.option("--sysfs", "DIR", "the sysfs folder to read the power sensors from [/sys]",
              [&](Text path, Text flag) {
                options.sysfs = parse_path(path, flag);
                if (!std::filesystem::is_directory(options.sysfs))
                  throw usage_error("{}: {} is not a folder", flag, path);
              });
  line.option("--save-state", "FILE", "write the bodies at the end of the last trial",
              [&](Text path, Text flag) { options.save_state = parse_file(path, flag); });
  line.option("--snapshots", "FILE",
              "write snapshots of the bodies during the last trial, for nbodymark-plot",
              [&](Text path, Text flag) { options.snapshots = parse_file(path, flag); });
  line.option("--every", "K", "steps between snapshots [so that there are up to 1000]",
              [&](Text count, Text flag) {
                options.snapshot_every_steps = parse_count(count, flag, 1, kMostRepeats);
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
  if (options.input && std::ranges::count(options.scalings, ScalingKind::weak) > 0)
    throw usage_error("--scaling weak must change N, which --input fixes; use --scaling strong");
  if (!options.scalings.empty() && options.each != Each::none)
    throw usage_error("--scaling needs all the ranks in one case, so leave out --each");
  if (!options.scalings.empty() && options.saves_bodies())
    throw usage_error(
        "--scaling runs many cases, so it cannot save the bodies; use --save-state or --snapshots "
        "in a separate run");
  if (!options.input && !options.columns.empty()) throw usage_error("--columns needs --input");
  if (options.snapshot_every_steps && !options.snapshots)
    throw usage_error("--every needs --snapshots");
  if (!options.input && !options.dt_unit.empty())
    throw usage_error("--dt can have a unit only with an --input file that gives its units");

  options.only_saves = options.saves_bodies() && !line.given("--trials");
  if (options.only_saves) options.trials = 1;
  options.has_gravity = line.given("--gravity");
  if (options.input && !line.given("--softening")) options.physics.softening = 0;
  // The default benchmark fills its time with as many steps as the machine manages. A few bodies
  // may then drift far, but nothing uses their orbits.
  const bool orbits_matter = options.input || options.saves_bodies() || line.given("--dt") ||
                             line.given("--softening") || options.has_gravity;
  if (orbits_matter && !options.max_drift) options.max_drift = kDefaultMaxDrift;
  return std::nullopt;
}

int nbody_main(int argc, char** argv, MakeBackends make_backends) {
  NbodyOptions options;
  return session_main(
      argc, argv, Threading::funneled,
      [&](std::span<const std::string> arguments) {
        auto text = parse_nbody_flags(arguments, options);
        if (!text) prepare_gpu_backends(options);
        return text;
      },
      options.session, [&](Session& session) { run_nbody(session, options, make_backends); });
}

}  // namespace nbodymark
