#include "nbodymark/comm/job.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <span>
#include <thread>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/comm/native.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

/// Under another MPI's launcher each copy starts alone, and only the environment shows it.
void require_own_launcher(const Communicator& world) {
  if (world.size() > 1) return;
  // Innermost launcher first: mpirun may itself have been started by srun.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const auto copies = environment_variable(name);
    if (!copies) continue;
    if (*copies == "1") return;
    throw usage_error(
        "the launcher started {} copies ({}), but each sees one rank: it does not belong to this "
        "program's MPI ({}). Use that MPI's mpiexec, or srun with --mpi=pmix or --mpi=pmi2",
        *copies, name, mpi_library_version());
  }
}

Job describe_job(std::span<char*> arguments, const Communicator& world, const CpuSet& bound_cpus) {
  const Communicator host = world.same_host();
  std::vector<CpuSet> bindings;
  for (const std::string& list : host.all_gather(format_cpu_list(bound_cpus))) {
    bindings.push_back(parse_cpu_list(list));
  }
  return {.command = {arguments.begin(), arguments.end()},
          .world = world,
          .host = host,
          .host_names = world.all_gather(host_name()),
          .host_leaders = world.all_gather(host.min(world.rank())),
          .local_ranks = world.all_gather(host.rank()),
          .cores = HostCores(bindings, cpus_withheld_by_launcher(), read_core_of_cpu())};
}

void flush_results() {
  if (std::fflush(stdout) != 0) throw run_error("cannot write to stdout: {}", errno_text());
}

ExitCode run_and_report(const std::function<ExitCode(const Communicator&)>& program) {
  const Communicator world(std::make_shared<Communicator::Native>(MPI_COMM_WORLD));
  try {
    const ExitCode code = program(world);
    flush_results();
    return code;
  } catch (const SharedError& error) {
    if (world.is_root()) print_error(error.what());
    return error.code();
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    if (world.size() == 1) {
      print_error(error.what());
      return error.code();
    }
    print_error(fmt::format("rank {} on {}: {}", world.rank(), host_name(), error.what()));
    std::fflush(stdout);
    // Launchers drop the output that they have not forwarded when the abort reaches them.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.code()));
    return error.code();
  }
}

}  // namespace

int Job::hosts_of_first(int ranks) const {
  int hosts = 0;
  for (int rank = 0; rank < ranks; ++rank) hosts += host_leaders[rank] == rank ? 1 : 0;
  return hosts;
}

int Job::local_among_first(int ranks) const {
  return static_cast<int>(
      std::count(host_leaders.begin(), host_leaders.begin() + ranks, host_leaders[world.rank()]));
}

std::string Job::describe(int rank) const {
  return fmt::format("rank {} on {}", rank, host_names.at(rank));
}

std::string Job::slot_name(int rank) const {
  return fmt::format("{}:{}", host_names.at(rank), local_ranks.at(rank));
}

int run_job(int argc, char** argv, Threading threading,
            const std::function<ExitCode(const Job&)>& program) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a write past a quota fails, and can be undone
  int provided = 0;
  MPI_Init_thread(&argc, &argv,
                  threading == Threading::single ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED,
                  &provided);
  const ExitCode code = run_and_report([&](const Communicator& world) {
    require_own_launcher(world);
    return program(describe_job({argv, static_cast<std::size_t>(argc)}, world, process_cpus()));
  });
  MPI_Finalize();
  return static_cast<int>(code);
}

void warn_once(const Job& job, const std::string& warning) {
  const std::uint64_t warned = job.world.sum(std::uint64_t{warning.empty() ? 0U : 1U});
  if (warned == 0) return;
  const int first = job.world.first_rank_where(!warning.empty());
  if (job.world.rank() != first) return;
  print_warning(fmt::format("{}: {}{}", job.host_names[first], warning,
                            warned > 1 ? fmt::format(" (and on {} more)", warned - 1) : ""));
}

void require_memory(const Job& job, double rank_bytes, const std::string& what) {
  std::array host_bytes{rank_bytes};
  job.host.sum(host_bytes);
  job.world.agree([&] {
    if (!job.host.is_root()) return;
    const double available_bytes = available_memory_bytes();
    if (host_bytes[0] <= available_bytes) return;
    throw usage_error(
        "{} needs {} of memory on {}, which has {} available; ask for less, or "
        "spread the ranks over more hosts",
        what, format_bytes(host_bytes[0]), host_name(), format_bytes(available_bytes));
  });
}

}  // namespace nbodymark
