#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace nbodymark {

/// A file of lines that several jobs may append to, or replace, at the same time.
class SharedFile {
 public:
  using Action = std::function<void()>;
  /// Wraps the wait for a lock that another process holds. It must call `wait`.
  using RunWait = std::function<void(const Action& wait)>;

  /// Throws a usage error, having changed nothing, if the file cannot be written.
  static void check(const std::filesystem::path& path);

  /// Creates the file if need be.
  explicit SharedFile(
      std::filesystem::path path, RunWait run_wait = [](const Action& wait) { wait(); });

  /// Runs `work` with the lock on the file that has the name now: another job may have replaced the
  /// one that was open. The next four methods are for `work` to call.
  void with_lock(const Action& work);

  /// Up to `most_bytes` from that offset. A pipe or a device reads as empty.
  [[nodiscard]] std::string read(std::uint64_t offset = 0, std::size_t most_bytes = SIZE_MAX) const;
  /// Appends the lines and a newline, or throws and leaves the file as it was. Returns the file's
  /// new size.
  std::uint64_t append(std::string_view lines);
  /// Changes bytes in place. A crash may leave only some of them changed.
  void overwrite(std::uint64_t offset, std::string_view text);
  /// Replaces the whole file atomically. The new file is not locked, so `work` must end here.
  void replace(std::string_view text) const;

  [[nodiscard]] bool is_regular() const;

  /// Throws unless all data has reached the disk; NFS reports a full quota only now. No other call
  /// may follow.
  void close();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void open();
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  std::filesystem::path path_;
  RunWait run_wait_;
  std::unique_ptr<std::FILE, Close> file_;
  bool has_locks_ = true;
};

}  // namespace nbodymark
