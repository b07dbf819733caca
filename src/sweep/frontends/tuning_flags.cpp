#include "src/sweep/frontends/tuning_flags.hpp"

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

/// A rule reaches no further than the sizes that were timed, so these are timed twice as densely.
std::vector<std::uint64_t> with_midpoints(const std::vector<std::uint64_t>& powers_of_two) {
  std::vector<std::uint64_t> sizes;
  for (const std::uint64_t bytes : powers_of_two) {
    if (!sizes.empty() && sizes.back() > 1) sizes.push_back(bytes / 4 * 3);
    sizes.push_back(bytes);
  }
  return sizes;
}

}  // namespace

void add_tuning_flags(CommandLine& line, Choices& choices) {
  line.section("Making the library faster");
  line.flag("--guidelines", "compare each collective with other calls that give the same result",
            choices.guidelines);
  line.option("--tune", "FILE",
              "time the library's own algorithms, and write or update its tuning file",
              [&](const std::string& path, const std::string& flag) {
                if (path == "-" || find_operation(split(path, ',').front()) != nullptr)
                  throw usage_error("--tune takes the file to write first, as in --tune rules.txt");
                choices.tuning_file = parse_path(path, flag);
              });
}

void apply_tuning_defaults(const CommandLine& line, Choices& choices, std::string& format) {
  const std::string_view flag = choices.guidelines ? "--guidelines" : "--tune";
  if (choices.guidelines && choices.tuning_file)
    throw usage_error("give --guidelines or --tune, not both");
  if (choices.pairs || choices.replay || choices.variants.uses_all_ranks || choices.map ||
      !format.empty())
    throw usage_error("{} cannot go with --pairs, --tensors, --format, groups or -map", flag);
  if (choices.method.check_passes == 0)
    throw usage_error("{} must check the data; leave out -c 0", flag);
  if (choices.guidelines && choices.backend.transport != TransportKind::mpi)
    throw usage_error("--guidelines needs --transport mpi");
  // No rule can tell a GPU's memory from the host's, and not every algorithm takes both.
  if (choices.backend.transport == TransportKind::cuda_mpi)
    throw usage_error("MPI cannot be tuned on a GPU's memory; use --transport mpi or nccl");
  if (choices.tuning_file && choices.session.output &&
      (is_same_file(*choices.tuning_file, *choices.session.output) ||
       is_same_file(*choices.tuning_file, run_record_path(*choices.session.output))))
    throw usage_error("--tune and --output would write the same file; name different files");

  format = "imb";
  Method& method = choices.method;
  if (choices.backend.transport == TransportKind::nccl) {
    choices.variants.fewest_processes = choices.variants.fewest_processes.value_or(INT_MAX);
    if (method.timing.empty()) method.timing = "pipelined";
  }
  // Many short turns, so that all candidates meet the same noise.
  if (!line.given("--trials")) choices.trials = 9;
  if (!line.given("--iter")) method.repetitions.most = 100;
  if (!line.given("--time")) method.repetitions.seconds = 0.001;
  method.finds_late_rank = false;
  // Or an operation's buffers would lie where the one before left the heap. On Zen 3, a copy to 16
  // bytes further into a page is several times slower, which would count against some algorithms.
  method.alignment_bytes = 4096;
  method.spare_buffers = choices.guidelines ? 2 : 0;
}

std::string_view default_tuning_operations(const Choices& choices) {
  if (choices.backend.transport == TransportKind::nccl)
    return "allreduce reduce reduce_scatter allgather bcast";
  constexpr std::string_view kAll =
      "allreduce reduce reduce_scatter reduce_scatter_block allgather gather scatter alltoall "
      "bcast barrier";
  return choices.guidelines ? kAll.substr(0, kAll.rfind(' ')) : kAll;
}

void settle_tuning(const CommandLine& line, Choices& choices) {
  if (choices.backend.transport == TransportKind::nccl && !choices.sizes.must_fit)
    choices.sizes.bytes = sizes_by_exponents("10:27");
  if (choices.tuning_file && (!choices.sizes.must_fit || line.given("--msglog")))
    choices.sizes.bytes = with_midpoints(choices.sizes.bytes);
  for (Task& task : choices.tasks) {
    const Operation& operation = *task.operation;
    const Benchmark& benchmark = benchmark_of(operation);
    task.method.samples_calls = false;
    if (choices.guidelines &&
        (!operation.is_collective() || operation.is_nonblocking() || !operation.moves_data() ||
         benchmark.operands != Operands::none || benchmark.in_steps))
      throw usage_error("--guidelines is for blocking collectives that move data, not {}",
                        operation.imb_name);
    if (task.types.size() > 1 || choices.variants.all_roots ||
        choices.variants.reductions.size() > 1)
      throw usage_error("{} cannot tell types, reductions or roots apart; give one of each",
                        choices.guidelines ? "--guidelines" : "a tuning file");
  }
}

}  // namespace nbodymark
