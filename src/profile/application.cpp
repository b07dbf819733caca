#include "src/profile/application.hpp"

#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "src/profile/protocol.hpp"

// NOLINTBEGIN(*-vararg): as the system's calls are
namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// Searches PATH, and then the current folder, as mpirun does.
fs::path find_program(const std::string& name) {
  const std::string folders =
      name.find('/') == std::string::npos ? environment_variable("PATH").value_or("") + ":." : ".";
  for (const std::string_view folder : split(folders, ':')) {
    std::error_code ignored;
    const fs::path path = fs::path(folder.empty() ? "." : folder) / name;
    if (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return path;
  }
  throw usage_error("there is no program {} that can be run", quote_for_message(name));
}

/// Whether it is an ELF program that names no dynamic loader.
bool is_statically_linked(const fs::path& program) {
  std::ifstream file(program, std::ios::binary);
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file || std::string_view(reinterpret_cast<char*>(&header), SELFMAG) != ELFMAG) return false;
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int at = 0; at < header.e_phnum; ++at) {
    ElfW(Phdr) segment{};
    file.read(reinterpret_cast<char*>(&segment), sizeof segment);
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) throw run_error("cannot start the application: {}", errno_text());
}

Descriptor::~Descriptor() { close(number_); }

Application::Application(const std::vector<std::string>& command) {
  const fs::path program = find_program(command.front());
  if (is_statically_linked(program)) {
    throw usage_error(
        "{} is linked statically, so its MPI calls cannot be seen. Link it dynamically to profile "
        "it",
        command.front());
  }
  std::string library =
      fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/libnbodymark-pmpi.so";
  if (!fs::exists(library)) throw run_error("{} is missing. Install nbodymark again", library);
  if (library.find_first_of(" :") != std::string::npos) {  // at which LD_PRELOAD is split
    library_.emplace(open(library.c_str(), O_RDONLY | O_CLOEXEC));
    library = fmt::format("/proc/{}/fd/{}", getpid(), library_->number());
  }

  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  socket_.emplace(ends[0]);
  const Descriptor childs_end(ends[1]);
  const std::string preloaded = environment_variable("LD_PRELOAD").value_or("");
  setenv("LD_PRELOAD", (preloaded + (preloaded.empty() ? "" : ":") + library).c_str(), 1);
  setenv(kSocketVariable, fmt::format("{} {}", ends[1], getpid()).c_str(), 1);
  std::vector<std::string> words = command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  sigset_t taken;
  sigset_t before;
  sigemptyset(&taken);
  for (const int signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU})
    sigaddset(&taken, signal);
  sigprocmask(SIG_BLOCK, &taken, &before);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the exit code is lost
  signals_.emplace(signalfd(-1, &taken, SFD_CLOEXEC));
  child_ = fork();
  if (child_ < 0) throw run_error("cannot start the application: {}", errno_text());
  if (child_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(ends[0]);
  std::signal(SIGCHLD, on_child);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  execvp(program.c_str(), arguments.data());
  print_error(fmt::format("cannot start {}: {}", command.front(), errno_text()));
  _exit(static_cast<int>(ExitCode::usage));
}

void Application::take_signal() {
  signalfd_siginfo signal{};
  if (read(signals_.value().number(), &signal, sizeof signal) != sizeof signal) return;
  if (signal.ssi_signo == SIGCHLD) {
    if (int status = 0; waitpid(child_, &status, WNOHANG) == child_) status_ = status;
    return;
  }
  // Terminals and MPI launchers signal the whole process group, and a second SIGUSR1 might start a
  // second checkpoint.
  const bool has_reached_child =
      signal.ssi_code == SI_KERNEL ||
      (std::cmp_equal(signal.ssi_pid, getppid()) && getpgrp() != getpgid(getppid()));
  if (signal.ssi_signo == SIGTERM || !has_reached_child)
    kill(child_, static_cast<int>(signal.ssi_signo));
}

std::optional<std::string> Application::receive() {
  while (!status_) {
    std::array watched{pollfd{socket_ ? socket_->number() : -1, POLLIN},
                       pollfd{signals_.value().number(), POLLIN}};
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (watched[0].revents == 0) {
      take_signal();
    } else if (auto message = receive_message(watched[0].fd)) {
      return message;
    } else {
      socket_.reset();
    }
  }
  return std::nullopt;
}

void Application::send(const std::string& message) const {
  if (socket_) send_message(socket_->number(), message);
}

int Application::pass_on_its_end() const {
  const int status = status_.value();
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const rlimit no_core{};  // ours would replace the application's
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t none;
  sigemptyset(&none);
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace nbodymark
// NOLINTEND(*-vararg)
