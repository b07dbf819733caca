#include "nbodymark/table/shared_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

class FileLock {
 public:
  FileLock(int descriptor, const SharedFile::RunWait& run_wait)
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

struct stat status_of(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return status;
}

bool has_name(int descriptor, const fs::path& path) {
  // An NFS client answers from its cache of the folder, until the folder is opened.
  if (DIR* const folder = opendir(fs::absolute(path).parent_path().c_str())) closedir(folder);
  struct stat own{};
  struct stat named{};
  return fstat(descriptor, &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

}  // namespace

void SharedFile::check(const fs::path& path) {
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

SharedFile::SharedFile(fs::path path, RunWait run_wait)
    : path_(std::move(path)), run_wait_(std::move(run_wait)) {
  open();
}

void SharedFile::open() {
  file_.reset(std::fopen(path_.c_str(), "a+e"));
  if (!file_) throw usage_error("cannot write {}: {}", path_.string(), errno_text());
}

bool SharedFile::is_regular() const { return S_ISREG(status_of(descriptor()).st_mode); }

void SharedFile::with_lock(const Action& work) {
  for (;; open()) {
    const FileLock lock(descriptor(), run_wait_);
    if (!has_name(descriptor(), path_)) continue;
    // A single write in append mode keeps a line whole on a local disk, but not over NFS.
    if (std::exchange(has_locks_, lock.held()) && !lock.held() && is_regular()) {
      print_warning(
          fmt::format("{} cannot be locked. That is safe for one job, but give each concurrent job "
                      "its own --output; nbodymark-report reads several files",
                      path_.string()));
    }
    return work();
  }
}

std::string SharedFile::read(std::uint64_t offset, std::size_t most_bytes) const {
  const auto size = static_cast<std::uint64_t>(is_regular() ? status_of(descriptor()).st_size : 0);
  std::string text(std::min<std::uint64_t>(size - std::min(offset, size), most_bytes), '\0');
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count =
        pread(descriptor(), &text[done], text.size() - done, static_cast<off_t>(offset + done));
    if (count <= 0) throw run_error("cannot read {}: {}", path_.string(), errno_text());
    done += count;
  }
  return text;
}

std::uint64_t SharedFile::append(std::string_view lines) {
  const off_t before = status_of(descriptor()).st_size;
  std::string text;
  if (before > 0 && read(before - 1, 1) != "\n") {
    print_warning(
        fmt::format("the last line of {} has no line end and may be truncated; new rows "
                    "begin on the line after it",
                    path_.string()));
    text = "\n";
  }
  text.append(lines).push_back('\n');

  for (std::string_view unwritten = text; !unwritten.empty();) {
    const ssize_t written = write(descriptor(), unwritten.data(), unwritten.size());
    if (written < 0) {
      const std::string cause = errno_text();
      // Without the lock, cutting the file back could take another job's row.
      const bool torn =
          unwritten.size() < text.size() && (!has_locks_ || ftruncate(descriptor(), before) != 0);
      throw run_error("cannot append to {}: {}; {}", path_.string(), cause,
                      torn ? "its last line is truncated" : "its earlier rows are intact");
    }
    unwritten.remove_prefix(written);
  }
  return lseek(descriptor(), 0, SEEK_CUR);
}

void SharedFile::overwrite(std::uint64_t offset, std::string_view text) {
  // In append mode, Linux's pwrite ignores the offset.
  const int flags = fcntl(descriptor(), F_GETFL);
  if (fcntl(descriptor(), F_SETFL, flags & ~O_APPEND) != 0 ||
      pwrite(descriptor(), text.data(), text.size(), static_cast<off_t>(offset)) !=
          std::ssize(text) ||
      fcntl(descriptor(), F_SETFL, flags) != 0)
    throw run_error("cannot write {}: {}", path_.string(), errno_text());
}

void SharedFile::replace(std::string_view text) const { replace_file(path_, text); }

void SharedFile::close() {
  if (!flush_to_disk(descriptor()) || std::fclose(file_.release()) != 0) {
    throw run_error("cannot finish writing {}: {}; its last lines may be lost", path_.string(),
                    errno_text());
  }
}

}  // namespace nbodymark
