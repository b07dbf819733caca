#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "nbodymark/comm/launcher.hpp"
#include "nbodymark/comm/native.hpp"
#include "nbodymark/session/session.hpp"

namespace nbodymark {
namespace {

ExitCode run_and_report(const std::function<ExitCode(const Communicator&)>& program) {
  const Communicator world(std::make_shared<Communicator::Native>(MPI_COMM_WORLD));
  try {
    return program(world);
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
  int provided = 0;
  MPI_Init_thread(&argc, &argv,
                  threading == Threading::single ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED,
                  &provided);
  const ExitCode code = run_and_report([&](const Communicator& world) {
    require_own_launcher(world);
    world.agree([&] {
      if (refusal) throw Error(*refusal);
    });
    const Job job = describe_job({argv, static_cast<std::size_t>(argc)}, world);
    Session session(job, options);
    program(session);
    return session.finish();
  });
  MPI_Finalize();
  return static_cast<int>(code);
}

}  // namespace nbodymark
