#include "src/sweep/run/idle_children.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "nbodymark/core/error.hpp"

namespace nbodymark {

IdleChildren::IdleChildren(int count) {
  for (int child = 0; child < count; ++child) {
    const pid_t id = fork();
    if (id < 0) throw run_error("cannot fork a process: {}", std::strerror(errno));
    if (id == 0) _exit(static_cast<int>(sleep(2)));
    ids_.push_back(id);
  }
}

IdleChildren::~IdleChildren() {
  for (const pid_t id : ids_) {
    kill(id, SIGKILL);
    waitpid(id, nullptr, 0);
  }
}

}  // namespace nbodymark
