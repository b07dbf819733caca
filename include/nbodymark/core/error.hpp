#pragma once

#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace nbodymark {

enum class ExitCode { ok = 0, failed = 1, usage = 2, wrong = 3 };

/// A message for the user (cause, then remedy) and the exit code that goes with it.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// Bad usage or bad input: nothing was measured or changed.
template <class... Args>
Error usage_error(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitCode::usage, fmt::format(format, std::forward<Args>(args)...)};
}

/// The run failed or is incomplete.
template <class... Args>
Error run_error(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitCode::failed, fmt::format(format, std::forward<Args>(args)...)};
}

/// Any exception as an Error.
Error as_error(const std::exception& exception);

/// The text of the current errno.
std::string errno_text();

/// Writes to stdout and flushes, so that the text survives a killed job. Throws on failure.
void print_now(std::string_view text);

/// Calls fsync, which sets errno on failure. Pipes and other files without a disk succeed.
bool flush_to_disk(int descriptor);

/// One line on stderr, in a single write so that ranks' lines do not interleave.
void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(std::string_view message);

}  // namespace nbodymark
