#include "nbodymark/table/append_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

class FileLock {
 public:
  FileLock(int descriptor, const std::function<void(const std::function<void()>&)>& run_wait)
      : descriptor_(descriptor), held_(set(F_SETLK, F_WRLCK)) {
    if (!held_ && (errno == EAGAIN || errno == EACCES))
      run_wait([this] { held_ = set(F_SETLKW, F_WRLCK); });
  }
  ~FileLock() { set(F_SETLK, F_UNLCK); }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  [[nodiscard]] bool held() const { return held_; }

 private:
  bool set(int command, short type) const {
    flock whole_file{.l_type = type, .l_whence = SEEK_SET};
    return fcntl(descriptor_, command, &whole_file) == 0;
  }

  int descriptor_;
  bool held_;
};

}  // namespace

void AppendFile::check(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) {
    require_replaceable(path);
    return;
  }
  if (fs::is_directory(path)) throw usage_error("cannot write {}: it is a folder", path.string());
  if (access(path.c_str(), R_OK | W_OK) != 0) {
    throw usage_error("cannot write {}: {}", path.string(), errno_text());
  }
}

AppendFile::AppendFile(fs::path path, std::string header)
    : path_(std::move(path)), header_(std::move(header)), file_(std::fopen(path_.c_str(), "a+e")) {
  if (!file_) throw usage_error("cannot write {}: {}", path_.string(), errno_text());
}

void AppendFile::append(std::string_view line,
                        const std::function<void(const std::function<void()>&)>& run_wait) {
  const int descriptor = fileno(file_.get());
  const FileLock lock(descriptor, run_wait);
  struct stat before{};
  fstat(descriptor, &before);
  // A single write in append mode keeps a line whole on a local disk, but not over NFS.
  if (!lock.held() && S_ISREG(before.st_mode) && !std::exchange(warned_of_locks_, true)) {
    print_warning(
        fmt::format("{} cannot be locked. One job can use it, but give jobs that run at once an "
                    "--output each; the reports read several files",
                    path_.string()));
  }

  std::string text;
  if (before.st_size == 0 && !header_.empty()) text = header_ + '\n';
  if (!S_ISREG(before.st_mode)) header_.clear();  // a pipe always looks empty
  char last = '\n';
  if (before.st_size > 0 && pread(descriptor, &last, 1, before.st_size - 1) == 1 && last != '\n') {
    print_warning(
        fmt::format("the last line of {} has no line end and may be cut short; new rows "
                    "begin on the line after it",
                    path_.string()));
    text = "\n";
  }
  text.append(line).push_back('\n');

  for (std::string_view unwritten = text; !unwritten.empty();) {
    const ssize_t written = write(descriptor, unwritten.data(), unwritten.size());
    if (written < 0) {
      const std::string cause = errno_text();
      // Without the lock, cutting the file back could take another job's row.
      const bool torn = unwritten.size() < text.size() &&
                        (!lock.held() || ftruncate(descriptor, before.st_size) != 0);
      throw run_error("cannot append to {}: {}; {}", path_.string(), cause,
                      torn ? "its last line is cut short" : "its earlier rows are intact");
    }
    unwritten.remove_prefix(written);
  }
}

void AppendFile::close() {
  if (!flush_to_disk(fileno(file_.get())) || std::fclose(file_.release()) != 0) {
    throw run_error("cannot finish writing {}: {}; its last lines may be lost", path_.string(),
                    errno_text());
  }
}

}  // namespace nbodymark
