#include "nbodymark/core/error.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

namespace nbodymark {

Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return run_error("out of memory; ask for a smaller size, or for more memory");
  }
  return run_error("{}", exception.what());
}

std::string errno_text() { return std::generic_category().message(errno); }

void print_now(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw run_error("cannot write to stdout: {}", errno_text());
  }
}

bool flush_to_disk(int descriptor) {
  return fsync(descriptor) == 0 || errno == EINVAL || errno == EROFS;
}

void print_note(std::string_view message) {
  std::fputs(fmt::format("nbodymark: {}\n", message).c_str(), stderr);
}

void print_error(std::string_view message) { print_note(fmt::format("error: {}", message)); }

void print_warning(std::string_view message) { print_note(fmt::format("warning: {}", message)); }

}  // namespace nbodymark
