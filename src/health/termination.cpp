#include "nbodymark/health/termination.hpp"

#include <pthread.h>

#include <csignal>
#include <utility>

#include "nbodymark/comm/communicator.hpp"

namespace nbodymark {

Termination::Termination() {
  if (is_simulated()) return;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::jthread([this, signals](const std::stop_token& stop) {
    const pthread_t self = pthread_self();
    // NOLINTNEXTLINE(bugprone-bad-signal-to-kill-thread): it is blocked, and only ends the wait
    const std::stop_callback wake(stop, [self] { pthread_kill(self, SIGTERM); });
    for (bool is_ending = false; !is_ending;) {
      const timespec second{.tv_sec = 1};
      is_ending = sigtimedwait(&signals, nullptr, &second) == SIGTERM;
      if (stop.stop_requested()) return;
      const std::scoped_lock lock(mutex_);
      if (action_) action_(is_ending);
    }
    std::signal(SIGTERM, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(SIGTERM);
  });
}

void Termination::until_ended(Action action) {
  const std::scoped_lock lock(mutex_);
  action_ = std::move(action);
}

}  // namespace nbodymark
