#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace nbodymark {

class Descriptor {
 public:
  /// Throws if `number` is the -1 of a failed call.
  explicit Descriptor(int number);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The user's program, as a child process with the PMPI library preloaded.
class Application {
 public:
  /// Throws a usage error if it is not found, or cannot take a preloaded library.
  explicit Application(const std::vector<std::string>& command);

  /// The library's next message, or nothing once the application has ended. Until then, signals
  /// are passed on to it.
  std::optional<std::string> receive();
  void send(const std::string& message) const;

  /// These two are for when it has ended.
  [[nodiscard]] bool has_succeeded() const { return status_ == 0; }
  /// Returns its exit code, or ends this process by the signal that ended it.
  [[nodiscard]] int pass_on_its_end() const;

 private:
  void take_signal();

  std::optional<Descriptor> library_;
  std::optional<Descriptor> socket_;
  std::optional<Descriptor> signals_;
  pid_t child_ = 0;
  std::optional<int> status_;  ///< of waitpid()
};

}  // namespace nbodymark
