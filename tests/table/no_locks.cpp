// Preloaded by a test, to refuse locks as NFS without a lock daemon does.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

// NOLINTNEXTLINE(modernize-avoid-variadic-functions,readability-inconsistent-declaration-parameter-name)
extern "C" int fcntl(int descriptor, int command, ...) {
  if (command == F_SETLK || command == F_SETLKW) {
    errno = ENOLCK;
    return -1;
  }
  std::va_list rest;
  va_start(rest, command);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  return static_cast<int>(syscall(SYS_fcntl, descriptor, command, argument));
}
