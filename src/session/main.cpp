#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "nbodymark/comm/clock.hpp"
#include "nbodymark/comm/native.hpp"
#include "nbodymark/core/aborts.hpp"
#include "nbodymark/core/launcher.hpp"
#include "nbodymark/session/deadline.hpp"
#include "nbodymark/session/session.hpp"

namespace nbodymark {
namespace {

/// Ends the process if `what`, which no watchdog covers, takes too long.
Deadline deadline_for(const char* what, const SessionOptions& options) {
  const double seconds =
      options.timeout_seconds > 0 ? options.timeout_seconds + kStartAllowanceSeconds : 0;
  return {seconds, is_first_copy(),
          fmt::format("timed out after {:.1f} s {}: a rank is stopped or unreachable, or MPI "
                      "hangs. If such a long wait is normal, raise --timeout",
                      seconds, what)};
}

/// The watchdog's thread calls for FUNNELED, though it makes no MPI call. Open MPI, which has such
/// threads itself, takes its locks at any level above SINGLE, and small messages would then time
/// up to 1.7 times slower than in OSU and IMB.
int thread_level(Threading threading, const SessionOptions& options) {
  if (options.calls_mpi_from_threads) return MPI_THREAD_MULTIPLE;
  const bool tells_of_watchdog =
      options.timeout_seconds > 0 && !mpi_library_version().starts_with("Open MPI");
  return threading == Threading::funneled || tells_of_watchdog ? MPI_THREAD_FUNNELED
                                                               : MPI_THREAD_SINGLE;
}

/// After the error has been printed, since this can hang.
void abort_transfers() {
  constexpr double kLimitSeconds = 3;
  if (!has_aborts()) return;
  request_aborts();  // so that the deadline does not wait for them again
  const Deadline deadline(kLimitSeconds, true,
                          "ncclCommAbort has not returned; exiting without it");
  run_aborts();
}

ExitCode run_and_report(const SessionOptions& options,
                        const std::function<ExitCode(const Communicator&)>& program) {
  const Communicator world(std::make_shared<Communicator::Native>(MPI_COMM_WORLD));
  try {
    return program(world);
  } catch (const SharedError& error) {
    const Deadline deadline = deadline_for("while ending the job", options);
    if (world.is_root()) print_error(error.what());
    abort_transfers();
    return error.code();
  } catch (const std::exception& exception) {
    const Deadline deadline = deadline_for("while ending the job", options);
    const Error error = as_error(exception);
    if (world.size() == 1) {
      print_error(error.what());
      abort_transfers();
      return error.code();
    }
    print_error(fmt::format("rank {} on {}: {}", world.rank(), host_name(), error.what()));
    std::fflush(stdout);
    // Launchers drop the output that they have not forwarded when the abort reaches them.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    abort_transfers();
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.code()));
    return error.code();
  }
}

}  // namespace

int session_main(int argc, char** argv, Threading threading, const Parser& parse,
                 const SessionOptions& options, const std::function<void(Session&)>& program) {
  std::optional<Error> refusal;
  try {
    if (const auto text = parse(std::vector<std::string>(argv + 1, argv + argc))) {
      if (is_first_copy()) fmt::print("{}", *text);
      return 0;
    }
  } catch (const std::exception& exception) {
    refusal = as_error(exception);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // so that a write past a quota fails, and can be undone
  std::optional<Deadline> starting = deadline_for("in MPI_Init", options);
  const Stopwatch initialising;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, thread_level(threading, options), &provided);
  const double init_seconds = initialising.seconds();
  starting = deadline_for("in the first messages after MPI_Init", options);
  const ExitCode code = run_and_report(options, [&](const Communicator& world) {
    require_own_launcher(world.size(), mpi_library_version());
    world.agree([&] {
      if (refusal) throw Error(*refusal);
      if (options.calls_mpi_from_threads && provided < MPI_THREAD_MULTIPLE)
        throw run_error(
            "this MPI library does not provide MPI_THREAD_MULTIPLE, which the run needs");
    });
    require_sound_clocks(world);
    const Job job = describe_job({argv, static_cast<std::size_t>(argc)}, world);
    Session session(job, options);
    starting.reset();
    session.init_seconds = init_seconds;
    program(session);
    return session.finish();
  });
  starting.reset();
  deadline_for("in MPI_Finalize", options).release();
  MPI_Finalize();
  return static_cast<int>(code);
}

}  // namespace nbodymark
