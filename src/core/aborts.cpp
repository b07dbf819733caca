#include "nbodymark/core/aborts.hpp"

#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <map>
#include <thread>
#include <utility>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

struct Aborts {
  std::map<const void*, std::function<void()>> by_owner;
  std::atomic<bool> any = false;
  std::atomic<bool> requested = false;
};

Aborts& aborts() {
  static Aborts list;
  return list;
}

/// MPICH's launcher, Hydra, kills the other ranks when one exits, and then ORs their statuses, so 1
/// may become 9. After PMI's abort command, which is what MPI_Abort sends, it exits with that code.
void abort_through_hydra(ExitCode code) {
  const auto socket = environment_variable("PMI_FD");
  if (!socket || !environment_variable("MPI_LOCALNRANKS")) return;
  // The launcher drops the output that it has not forwarded when the abort reaches it.
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  const std::string command = fmt::format("cmd=abort exitcode={}\n", static_cast<int>(code));
  if (send(static_cast<int>(std::strtol(socket->c_str(), nullptr, 10)), command.data(),
           command.size(), MSG_NOSIGNAL | MSG_DONTWAIT) > 0)
    std::this_thread::sleep_for(std::chrono::seconds(4));  // until the launcher ends this process
}

}  // namespace

void end_job(ExitCode code) {
  abort_through_hydra(code);
  std::_Exit(static_cast<int>(code));
}

void add_abort(const void* owner, std::function<void()> abort) {
  aborts().by_owner[owner] = std::move(abort);
  aborts().any = true;
}

void remove_abort(const void* owner) {
  aborts().by_owner.erase(owner);
  aborts().any = !aborts().by_owner.empty();
}

void run_aborts() {
  for (const auto& [owner, abort] : std::exchange(aborts().by_owner, {})) abort();
  aborts().any = false;
}

bool has_aborts() { return aborts().any; }
void request_aborts() { aborts().requested = true; }
bool aborts_are_requested() { return aborts().requested; }

}  // namespace nbodymark
